function rises = upstrokes(calm, isKnown, step, span)
    % UPSTROKES  The columns, with their fractions, at which a smoothed envelope is half way up into each systole.
    %   CALM is bridged where it is not known, and its columns are STEP seconds apart, from windows SPAN columns long.

    % A reversal widens the range, and the return from it is no beat. So the levels count from the usual diastole.
    [sorted, count] = deal(sort(calm), numel(calm));
    base = max(sorted(1), min(0, sorted(ceil(0.5 * count))));
    level = (calm - base) / max(sorted(ceil(0.99 * count)) - base, realmin);
    % A flaw in the signal lifts the envelope for no longer than a window, and a systole lasts longer.
    for bump = tui.internal.flow.runs(level >= 0.5)
        if diff(bump) < span && bump(1) > 1 && bump(2) < count
            level(bump(1):bump(2)) = 0.49;
        end
    end
    outer = find(level < 0.35 | level > 0.65);
    rises = outer(1 + find(diff(level(outer) > 0.5) > 0));
    below = cummax((level < 0.5) .* (1:count));
    rises = below(rises);
    rises = reshape(rises + (0.5 - level(rises)) ./ (level(rises + 1) - level(rises)), 1, []);
    % A rise within a quarter of a second of the last is the wave after the dicrotic notch.
    rises(diff([-Inf, rises]) < 0.25 / step) = [];

    % The line across a long gap says nothing of when the speed rose.
    isGuessed = false(size(rises));
    for gap = tui.internal.flow.runs(~isKnown)
        isGuessed = isGuessed | (rises >= gap(1) & rises <= gap(2) & diff(gap) * step > 0.25);
    end
    rises(isGuessed & ~all(isGuessed)) = [];

    % A gap may hide a whole systole. Then the interval repeats itself, with the missing rises in gaps.
    level(~isKnown) = NaN;
    isNearGap = conv(double(~isKnown), ones(1, 2 * round(0.04 / step) + 1), 'same') > 0;
    for interval = [reshape(rises(1:end - 1), 1, []); reshape(diff(rises), 1, [])]
        for parts = min(12, floor(interval(2) * step / 0.33)):-1:2
            hidden = interval(1) + interval(2) * (1:parts - 1) / parts;
            lag = round(interval(2) / parts);
            pieces = level(min(count, round(interval(1) + (0:lag - 1)' + interval(2) * (0:parts - 1) / parts)));
            changes = max(pieces, [], 2) - min(pieces, [], 2);
            changes = changes(sum(~isnan(pieces), 2) > 1);
            if all(isNearGap(round(hidden))) && ~isempty(changes) && mean(changes.^2) < 0.12^2 && ...
               ~any(pieces(1 + round(0.05 / step), :) < 0.35)
                rises = sort([rises, hidden]);
                break
            end
        end
    end
end
