function recording = loadRecording(file, job, options)
    % LOADRECORDING  A file's data and settings, in the fields of TUI.INTERNAL.STUDY.BLANKRECORDING.
    %   OPTIONS are those of TUI.READ.

    if nargin < 3
        options = struct('Frames', [], 'Mode', [], 'Buffer', [], 'Receives', []);
    end
    options.Given = job.Inputs;
    if ~isempty(tui.internal.field(job, 'Loader', []))
        recording = withMixer(fromLoader(job.Loader(file)), job);
    elseif ~isfile({file})
        error('TUI:file', 'There is no file %s. Check its path, and where it leads if it is a link.', file);
    elseif isExchanged(file)
        expectNone(options, {'Buffer', 'Receives'}, file);
        recording = tui.internal.formats.exchanged(file, options);
    else
        stored = tui.internal.formats.loadMat(file);
        % A workspace from before its run has no data at all, which is for the scanner's reader to say.
        hasData = any(tui.internal.formats.isDataName(strrep(fieldnames(stored), '_', '')));
        if isfield(stored, 'Trans') && (isfield(stored, 'RcvData') || (isfield(stored, 'Receive') && ~hasData))
            recording = tui.internal.study.scannerRecording(stored, job, options);
        else
            expectNone(options, {'Mode', 'Buffer', 'Receives'}, file);
            recording = withMixer(tui.internal.study.plainRecording(stored, job), job);
            recording = tui.internal.formats.someFrames(recording, options.Frames);
        end
    end
    recording = tui.internal.study.standingDefaults(recording, job);
    if isfield(recording.Inputs, 'ElementY')
        tui.internal.formats.checkLayout(file, tui.internal.study.layered(job, recording.Inputs));
    end
end

function exchanged = isExchanged(file)
    % HDF5 begins at byte 0, or after a block of the user's own that is 512 bytes times a power of two.
    [stream, exchanged] = deal(fopen(file, 'r'), false);
    if stream < 0
        return
    end
    isMat = isequal(fread(stream, [1, 6]), double('MATLAB'));
    for start = [0, 512 * 2.^(0:20)]
        exchanged = exchanged || (fseek(stream, start, 'bof') == 0 && ...
                                  isequal(fread(stream, [1, 8]), [137, double('HDF'), 13, 10, 26, 10]));
    end
    fclose(stream);
    % MATLAB's version 7.3 is HDF5 too, and Octave can save a MAT file as plain HDF5.
    exchanged = exchanged && ~isMat;
    if exchanged && tui.internal.endsIn(file, '.mat')
        exchanged = ~isempty(tui.internal.formats.recordingsIn(tui.internal.formats.hdf5(file)));
    end
end

function expectNone(options, names, file)
    given = names(~cellfun(@(name) isempty(options.(name)), names));
    if ~isempty(given)
        error('TUI:value', 'tui.read: %s is no Verasonics workspace, and has no use for ''%s''. Remove it.', file, ...
              given{1});
    end
end

function recording = fromLoader(given)
    % A loader returns settings on purpose, so nothing is a guess.
    if ~isstruct(given)
        given = struct('RfData', {given});
    elseif ~isscalar(given)
        error('TUI:missingField', 'The ''Loader'' gave %s; expected one struct with one of RfData, rf and iq.', ...
              tui.internal.describe(given));
    end
    names = fieldnames(given);
    holder = tui.internal.study.dataHolders(names, names);
    rest = rmfield(given, [holder; names(strcmpi(names, 'Setup') | strcmp(names, 'FramesInFile'))]);
    recording = tui.internal.study.blankRecording();
    recording.RfData = given.(holder{1});
    recording.Inputs = tui.internal.setup.settings('tui.batch', struct(), ...
                                                   {rest, tui.internal.field(given, 'Setup', struct())});
    % TUI.READ gives ElementY twice. As in a probe, the one beside ElementX counts.
    y = tui.internal.field(rest, 'ElementY', []);
    if ~isempty(y)
        recording.Inputs.ElementY = y;
    end
end

function recording = withMixer(recording, job)
    % IQ was mixed down with the file's own centre frequency, whatever the user images it at.
    own = tui.internal.field(recording.Inputs, 'CenterFrequency', ...
                             tui.internal.field(recording.Overruled, 'CenterFrequency', []));
    if isnumeric(recording.RfData) && ~isreal(recording.RfData) && isnumeric(own) && isscalar(own) && own >= 1e4 && ...
        ~isfield(tui.internal.study.layered(job, recording.Inputs), 'DemodulationFrequency')
        [recording.Inputs.DemodulationFrequency, recording.Assumed{end + 1}] = deal(own, 'DemodulationFrequency');
    end
end
