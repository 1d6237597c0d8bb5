function turns = gapsOrRest(trace)
    % GAPSORREST  The speeds of FASTESTBLOOD's TRACE, with NaN in the gaps of the signal, and 0 where the blood rests.
    %   In neither is any blood heard. But blood has inertia: if it came to rest, it slowed down to the clutter filter's
    %   limit before it fell silent, and starts again from there.

    [turns, half, quarter] = deal(trace.turns, round(trace.span / 2), round(trace.span / 4));
    near = @(isSet, reach) conv(double(isSet), ones(1, 2 * reach + 1), 'same') > 0;
    turns(~trace.isHeard | near(trace.isLoud, quarter)) = NaN;
    isStill = false(size(turns));
    for silence = tui.internal.flow.runs(isnan(turns))
        ends = [nextSpeed(turns(silence(1) - 1:-1:max(1, silence(1) - 1 - half))), ...
                nextSpeed(turns(silence(2) + 1:min(end, silence(2) + 1 + half)))];
        isSlow = ends < 1.6 * trace.limit;
        isStill(silence(1):silence(2)) = any(isSlow) && (all(isSlow) || diff(silence) < half);
    end
    isStill = isStill & ~trace.isLost & ~near(trace.isLoud, half);

    % A window that reaches into a gap is cut short, which widens its spectrum.
    isGap = isnan(turns) & ~isStill;
    turns(near(isGap & [isGap(2:end), true], half) & (trace.strength < 0.5 | trace.strength > 2)) = NaN;
    isGap = isnan(turns) & ~isStill;
    turns(isStill & ~near(~isnan(turns), quarter)) = 0;
    turns = tui.internal.flow.bridged(turns);
    turns(isGap) = NaN;
end

function speed = nextSpeed(turns)
    % The speed that the blood would have reached half a window into the silence. TURNS leads away from the silence.
    turns = turns(~isnan(turns));
    speed = [];
    if ~isempty(turns)
        speed = min([abs(turns), sign(turns(1)) * (2 * turns(1) - turns(end))]);
    end
end
