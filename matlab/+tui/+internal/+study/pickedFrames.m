function data = pickedFrames(recording)
    % PICKEDFRAMES  The data of a recording from the module, which leaves it to the host to pick from its own arrays.

    data = recording.Rf;
    if ~isempty(recording.Frames)
        index = [repmat({':'}, 1, recording.Axis), {recording.Frames + 1}];
        data = data(index{:});
    end
end
