function recording = exchanged(file, options)
    % EXCHANGED  What OPTIONS ask for of a UFF, zea or PICMUS file, as a TUI.INTERNAL.STUDY.BLANKRECORDING.
    %   Each format's reader gives a source of TUI.INTERNAL.SEQUENCE.SHOTLIST, with the settings that it has Assumed.

    h = tui.internal.formats.hdf5(file);
    [readers, contents] = tui.internal.formats.recordingsIn(h);
    if isempty(readers)
        error('TUI:file', ['%s is an HDF5 file of an unknown layout; expected a uff.channel_data, zea''s raw_data ', ...
                           'or a PICMUS dataset. It holds %s. Beamformed images cannot be imaged again. If these ', ...
                           'are echoes, read them yourself, as in a ''Loader''.'], file, strjoin(contents, ', '));
    end
    for k = 1:numel(readers)
        reader = readers{k};
        readers{k} = @() checked(h, reader());
    end
    [source, cycle] = tui.internal.sequence.oneMode(readers, options.Mode);

    recording = tui.internal.study.blankRecording();
    [recording.Inputs, layout] = tui.internal.sequence.describe(source, cycle, options);
    recording.RfData = tui.internal.sequence.gather(source, layout, layout.Frames);
    [recording.Count, recording.IsWhole, recording.Assumed] = deal(layout.Count, true, source.Assumed);
end

function source = checked(h, source)
    [source.Caller, shots] = deal('tui.read', source.Shots);
    inRange = @(values, least, most) all(values(:) >= least & values(:) <= most);
    if ~(inRange(shots.Samples, 1, 2^20) && inRange(source.Places, -1, 1) && inRange(shots.Rate, 1e4, 1e10) && ...
         inRange([shots.Start; source.LensDelay; reshape(shots.Delays(shots.Drives ~= 0), [], 1)], -0.01, 0.01) && ...
         inRange(source.SoundSpeed, 100, 2e4) && inRange([shots.Frequency, shots.Band], 0, 1e10))
        h.unfit('its sizes, elements, delays, frequencies or sound speed are not in SI units');
    end
end
