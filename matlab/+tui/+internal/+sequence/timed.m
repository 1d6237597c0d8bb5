function Setup = timed(Setup, gaps, firings, complain)
    % TIMED  Give Setup the rate and the bursts of frames that are GAPS seconds apart. NaN is a pause of any length.
    %   FIRINGS is a frame's transmits if they divide its time evenly, and else 0. COMPLAIN warns.

    names = {'FrameRate', 'PulseRepetitionFrequency', 'BurstLength', 'EnsembleLength'};
    isBurst = isequal(tui.internal.field(Setup, 'EnsembleLength', []), tui.internal.field(Setup, 'BurstLength', []));
    Setup = rmfield(Setup, names(isfield(Setup, names) & [true, true, true, isBurst]));
    even = gaps > 0 & gaps < 1.005 * min(gaps);
    runs = diff([0, find(~even), numel(gaps) + 1]);
    % The last burst may be cut short. A pause elsewhere, such as where a ring buffer wraps, shortens them all.
    burst = runs(1);
    if any(runs(1:end - 1) ~= burst) || runs(end) > burst
        for frames = runs
            burst = gcd(burst, frames);
        end
        burst = burst * (burst >= 3);
    end
    if burst < 2
        if numel(gaps) > 1
            complain(['the frames are not evenly spaced in time, so Setup has no rate. Flow needs even frames: ', ...
                      'the longest such run is %d to %d. Take those, and set Setup.FrameRate.'], ...
                     longest(runs), longest(runs) + max(runs) - 1);
        end
        return
    elseif firings > 0
        Setup.PulseRepetitionFrequency = rounded(firings / mean(gaps(even)));
    else
        Setup.FrameRate = rounded(1 / mean(gaps(even)));
    end
    if ~isscalar(runs)
        Setup.BurstLength = burst;
        Setup.EnsembleLength = tui.internal.field(Setup, 'EnsembleLength', burst);
    end
end

function first = longest(runs)
    [~, k] = max(runs);
    first = 1 + sum(runs(1:k - 1));
end

function rate = rounded(rate)
    % Sums of intervals leave 4000 a hair off.
    rate = str2double(sprintf('%.9g', rate));
end
