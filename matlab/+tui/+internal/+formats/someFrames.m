function recording = someFrames(recording, wanted)
    % SOMEFRAMES  Count the frames of a recording from a plain MAT file, and keep those that are WANTED, or all.

    starts = tui.internal.field(recording.Inputs, 'AcquisitionStart', []);
    axis = 4 - (~isempty(starts) && size(recording.RfData, 4) == 1);
    recording.Count = size(recording.RfData, axis);
    if isempty(wanted)
        return
    end
    frames = tui.internal.sequence.wantedFrames(wanted, recording.Count);
    index = [repmat({':'}, 1, axis - 1), {frames}];
    firings = numel(starts);
    firings(firings == 0) = size(recording.RfData, 3);
    recording.RfData = recording.RfData(index{:});
    recording.Inputs = tui.internal.sequence.retimed(recording.Inputs, frames, firings);
end
