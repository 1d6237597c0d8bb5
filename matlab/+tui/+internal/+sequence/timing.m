function [Setup, layout] = timing(source, cycle, options)
    % TIMING  The rate and the bursts of a mode, and the Cycle, Frames and Count of TUI.INTERNAL.SEQUENCE.DESCRIBE.

    shots = source.Shots;
    cycle = inStep(source, cycle);
    [transmits, repeats] = size(cycle);
    count = repeats * size(shots.Time, 2);
    frames = tui.internal.sequence.wantedFrames(options.Frames, count);
    layout = struct('Cycle', cycle, 'Frames', frames, 'Count', count);
    if any(isfield(options.Given, {'FrameRate', 'PulseRepetitionFrequency'}))
        complain = @(varargin) [];
    else
        complain = @(varargin) tui.internal.warn('TUI:unknownTiming', ['%s: ', varargin{1}], source.Caller, ...
                                                 varargin{2:end});
    end

    % A stored frame that repeats its shots holds an ensemble, and scripts pause between those.
    [gaps, pauses] = deal(intervals(shots, cycle, frames), diff(ceil(frames / repeats)) ~= 0);
    gaps(pauses & source.HidesPauses & repeats >= 3) = NaN;
    Setup = struct();
    if any(isfinite(gaps))
        times = sort(shots.Time(cycle(:, 1), 1));
        isEven = all(abs(diff(times) * transmits / min(gaps) - 1) < 1e-6);
        Setup = tui.internal.sequence.timed(Setup, gaps, transmits * isEven, complain);
        return
    elseif repeats > 1
        gaps = diff(frames);
        gaps(pauses | gaps <= 0) = NaN;
        Setup = tui.internal.sequence.timed(Setup, gaps, 0, @(varargin) []);
        Setup = rmfield(Setup, intersect({'FrameRate'}, fieldnames(Setup)));
    end
    if numel(gaps) > 1 && (repeats > 1 || source.HasTimes)
        complain(['it is not known how far apart the frames are, because %s. Flow needs even frames. If they are, ', ...
                  'set Setup.FrameRate.'], source.Unscheduled);
    end
end

function cycle = inStep(source, cycle)
    % The repeats of a stored frame, less those that are out of step with its ensemble.
    gaps = intervals(source.Shots, cycle, 1:size(cycle, 2));
    if any(isfinite(gaps))
        stretch = cumsum([1, ~(gaps < 1.005 * min(gaps))]);
        lengths = accumarray(stretch(:), 1);
        kept = lengths(stretch) == max(lengths);
        if ~all(kept) && max(lengths) >= 3
            tui.internal.warn('TUI:mixedSequence', ...
                              ['%s: %d of the %d repeats in each frame are left out, because they are not spaced ', ...
                               'in time as the rest are. The first is at %s.'], source.Caller, nnz(~kept), ...
                              numel(kept), source.NameOf(cycle(1, find(~kept, 1))));
            cycle = cycle(:, kept);
        end
    end
end

function gaps = intervals(shots, cycle, frames)
    % The seconds from each of some frames to the next, where all its transmits agree on that, and else NaN.
    repeats = size(cycle, 2);
    index = cycle(:, mod(frames - 1, repeats) + 1) + size(shots.Time, 1) * (ceil(frames / repeats) - 1);
    steps = @(values) reshape(values(index(:, 2:end)) - values(index(:, 1:end - 1)), size(index) - [0, 1]);
    each = steps(shots.Time);
    gaps = each(1, :);
    gaps(~all(abs(each ./ gaps - 1) < 0.005 & each > 0 & steps(shots.Stretch) == 0, 1)) = NaN;
end
