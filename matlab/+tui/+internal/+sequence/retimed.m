function inputs = retimed(inputs, frames, firings)
    % RETIMED  Make a rate and bursts that a MAT file states for all its frames those of some FRAMES.
    %   FIRINGS is the transmits of a frame.

    given = @(name) double(tui.internal.field(inputs, name, []));
    [rate, burst] = deal([given('FrameRate'), given('PulseRepetitionFrequency') / firings], given('BurstLength'));
    if isempty([rate, burst])
        return
    end
    gaps = diff(frames) / [rate(1:min(1, end)), ones(1, double(isempty(rate)))];
    gaps(gaps <= 0 | diff(ceil(frames / min([burst(:); max(frames)]))) ~= 0) = NaN;
    complain = @(varargin) tui.internal.warn('TUI:unknownTiming', ['tui.read: ', varargin{1}], varargin{2:end});
    inputs = tui.internal.sequence.timed(inputs, gaps, firings * isempty(given('FrameRate')), complain);
    if isempty(rate)
        inputs = rmfield(inputs, intersect({'PulseRepetitionFrequency'}, fieldnames(inputs)));
    end
end
