function recording = loadRecording(file, job, options)
    % LOADRECORDING  A file's data and settings, in the fields of TUI.INTERNAL.STUDY.BLANKRECORDING.
    %   OPTIONS are those of TUI.READ.

    if nargin < 3
        options = struct('Frames', [], 'Mode', [], 'Buffer', [], 'Receives', []);
    end
    if ~isempty(tui.internal.field(job, 'Loader', []))
        recording = fromLoader(job.Loader(file));
    elseif ~isfile({file})
        error('TUI:file', 'There is no file %s. Check its path, and where it leads if it is a link.', file);
    elseif isExchanged(file)
        expectNone(options, {'Buffer', 'Receives'}, file);
        recording = tui.internal.study.blankRecording();
        options.HasFrequency = isfield(job.Inputs, 'CenterFrequency');
        [recording.Inputs, recording.RfData, recording.Count] = tui.internal.formats.exchanged(file, options);
        recording.IsWhole = true;
    else
        stored = tui.internal.formats.loadMat(file);
        % A workspace from before its run has no data at all, which is for the scanner's reader to say.
        hasData = any(tui.internal.formats.isDataName(strrep(fieldnames(stored), '_', '')));
        if isfield(stored, 'Trans') && (isfield(stored, 'RcvData') || (isfield(stored, 'Receive') && ~hasData))
            recording = tui.internal.study.scannerRecording(stored, job, options);
        else
            expectNone(options, {'Mode', 'Buffer', 'Receives'}, file);
            recording = plainRecording(stored, job);
        end
        recording = tui.internal.formats.someFrames(recording, options.Frames);
    end
    if isfield(recording.Inputs, 'ElementY')
        tui.internal.formats.checkLayout(file, tui.internal.study.layered(job, recording.Inputs));
    end
end

function exchanged = isExchanged(file)
    % Octave can save a MAT file as plain HDF5 too.
    [stream, exchanged] = deal(fopen(file, 'r'), false);
    if stream >= 0
        exchanged = isequal(fread(stream, [1, 4]), [137, double('HDF')]) && ~tui.internal.endsIn(file, '.mat');
        fclose(stream);
    end
end

function expectNone(options, names, file)
    given = names(~cellfun(@(name) isempty(options.(name)), names));
    if ~isempty(given)
        error('TUI:value', 'tui.read: %s is no Verasonics workspace, and has no use for ''%s''. Remove it.', file, ...
              given{1});
    end
end

function recording = plainRecording(stored, job)
    names = fieldnames(stored);
    holders = dataHolders(names, strrep(names, '_', ''));
    recording = tui.internal.study.withSetup(tui.internal.study.looseSettings(stored, job, false), ...
                                             tui.internal.field(stored, 'Setup', struct()), 'its Setup');
    % Beside the elements that fire alone, delays of zero say nothing.
    delays = tui.internal.field(recording.Inputs, 'TransmitDelays', NaN);
    if isfield(recording.Inputs, 'TransmitElement') && isnumeric(delays) && all(delays(:) == 0)
        recording.Inputs = rmfield(recording.Inputs, 'TransmitDelays');
    end
    recording = withOwnY(recording, job);
    recording.Notes = [recording.Notes, otherRows(stored, recording.Inputs, job), ...
                       tui.internal.study.lookAlikes(stored, tui.internal.study.layered(job, recording.Inputs))];
    recording.RfData = stored.(holders{1});
    if ~all(cellfun(@(name) isequaln(stored.(name), recording.RfData), holders(2:end)))
        error('TUI:value', '%s give the data, and they differ. Pick one in a ''Loader''.', ...
              strjoin(holders', ' and '));
    end
end

function recording = withOwnY(recording, job)
    % One y may stand for those of a whole row. And Setup holds the pixels' y, which is no more the file's than their x.
    y = tui.internal.field(recording.Inputs, 'ElementY', []);
    if isfloat(y) && isreal(y) && ~isempty(y)
        x = tui.internal.field(tui.internal.study.layered(job, recording.Inputs), 'ElementX', y);
        recording.Inputs = tui.internal.formats.withElementY(recording.Inputs, y, numel(x));
    end
    if isfield(recording.Inputs, 'MediumY')
        recording.Inputs = rmfield(recording.Inputs, 'MediumY');
        if ~isfield(job.Inputs, 'MediumY') && ~ismember('MediumY', job.Removed)
            recording.Notes{end + 1} = ['The file''s Setup.MediumY was not used, because the pixels are yours. ', ...
                                        'Give ''MediumY'' as a pair, or [] for it.'];
        end
    end
end

function notes = otherRows(stored, own, job)
    % Some fields count the rows of the image that the recording was saved with.
    ours = tui.internal.field(job.Inputs, 'MediumZ', tui.internal.field(stored, 'MediumZ', []));
    theirs = tui.internal.field(stored, 'MediumZ', ours);
    names = {'LenseThicknessIndex', 'Perio_ZEnd', 'Endo_ZEnd'};
    names = names(isfield(own, names) & ~isfield(job.Inputs, names) & ~ismember(names, job.Removed));
    notes = cell(1, 0);
    if ~isempty(names) && isnumeric(theirs) && ~isequal(single(theirs(:)), single(ours(:)))
        notes = {sprintf(['The file''s %s counted rows of your z, though its own MediumZ differs. Give [] for ', ...
                          'each, and the depths in metres.'], strjoin(names, ', '))};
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
    holder = dataHolders(names, names);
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

function holders = dataHolders(names, spellings)
    data = tui.internal.formats.isDataName(spellings);
    if numel(unique(spellings(data))) ~= 1
        error('TUI:missingField', ...
              'The recording has %s; expected one of RfData, rf and iq. Pick it in a ''Loader''.', ...
              strjoin(names(1:min(end, 20))', ', '));
    end
    holders = names(data);
end
