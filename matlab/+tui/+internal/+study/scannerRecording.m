function recording = scannerRecording(workspace, job, options)
    % SCANNERRECORDING  A Verasonics workspace as a recording of TUI.INTERNAL.STUDY.LOADRECORDING.

    recording = besideTheSequence(workspace, job);
    inputs = tui.internal.study.layered(job, recording.Inputs);

    % Where the user's lens is a layer, the scanner's own correction for it must be left out. Naming any lens does
    % that. A lens that is a guess, or lies in a map or in given times, is left to TUI_Main and LensCorrection.
    [options.LensThickness, options.LensSoundSpeed] = deal([]);
    options.JudgesLens = isfield(inputs, 'LenseThickness') && ~isfield(inputs, 'LensIndex');
    if hasLensLayer(inputs) && hasLensLayer(tui.internal.study.layered(job))
        [options.LensThickness, options.LensSoundSpeed] = deal(tui.internal.field(inputs, 'LenseThickness', 0), ...
                                                               inputs.LenseSoundSpeed);
    end
    [Setup, recording.RfData, recording.Count] = tui.internal.scanner.convert(workspace, options);
    recording.IsWhole = true;
    if ~isempty(options.Frames) && ~any(isfield(Setup, {'FrameRate', 'PulseRepetitionFrequency'}))
        firings = max(size(tui.internal.field(Setup, 'TransmitDelays', []), 1), ...
                      numel(tui.internal.field(Setup, 'TransmitElement', [])));
        recording.Inputs = tui.internal.sequence.retimed(recording.Inputs, options.Frames, firings);
    end
    % A workspace has many variables of its own. They matter only where Resource does not give the speed.
    parameters = tui.internal.field(tui.internal.field(workspace, 'Resource', struct()), 'Parameters', struct());
    own = {'Trans', 'TX', 'TW', 'Receive', 'Event', 'SeqControl', 'Resource', 'RcvData'};
    recording.Unused = rmfield(recording.Unused, own(isfield(recording.Unused, own)));
    if isfield(parameters, 'speedOfSound')
        recording.Unused = struct();
    end

    % The sequence alone describes the data. The type and the lens are not its to give, and its speed is a default.
    recording.Defaults.WaterSoundSpeed = Setup.WaterSoundSpeed;
    others = {'ProcessingType', 'LenseThickness', 'LenseSoundSpeed', 'WaterSoundSpeed'};
    if isfield(Setup, 'BurstLength') && isfield(recording.Inputs, 'EnsembleLength')
        others{end + 1} = 'EnsembleLength';
    end
    Setup = rmfield(Setup, others(isfield(Setup, others)));
    recording = tui.internal.study.withSetup(recording, Setup, 'its sequence');
    names = [tui.internal.study.acquisitionNames(), {'LensCorrection'}];
    for name = names(isfield(recording.Inputs, names) & ~isfield(Setup, names))
        [recording.Inputs, recording.Guesses] = deal(rmfield(recording.Inputs, name), rmfield(recording.Guesses, name));
        recording.Notes{end + 1} = sprintf('The file''s %s was not used, because its sequence has none.', name{1});
    end
end

function found = besideTheSequence(workspace, job)
    % A Setup here may be the script's own, so its fields are sorted as loose variables are.
    found = tui.internal.study.looseSettings(workspace, job, true);
    Setup = tui.internal.field(workspace, 'Setup', []);
    if isstruct(Setup) && isscalar(Setup)
        inner = tui.internal.study.looseSettings(Setup, job, true);
        found = tui.internal.study.withSetup(found, inner.Inputs, 'its Setup');
        found.Notes = [found.Notes, inner.Notes];
        for name = reshape(fieldnames(inner.Guesses), 1, [])
            found.Guesses.(name{1}) = ['Setup.', inner.Guesses.(name{1})];
        end
    end
end

function layer = hasLensLayer(inputs)
    Setup = tui.internal.setup.split(inputs);
    depth = tui.internal.field(inputs, 'LenseThickness', tui.internal.field(inputs, 'LenseThicknessIndex', 0));
    layer = isequal(Setup.ProcessingType, 2) && isfield(inputs, 'LenseSoundSpeed') && ...
        (isfield(inputs, 'LensIndex') || ~isequal(depth, 0));
end
