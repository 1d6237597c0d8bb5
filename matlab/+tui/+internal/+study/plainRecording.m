function recording = plainRecording(stored, job)
    % PLAINRECORDING  The variables of a plain MAT file as a recording of TUI.INTERNAL.STUDY.LOADRECORDING.

    names = fieldnames(stored);
    holders = tui.internal.study.dataHolders(names, strrep(names, '_', ''));
    Setup = tui.internal.field(stored, 'Setup', struct());
    recording = tui.internal.study.withSetup(tui.internal.study.looseSettings(rmfield(stored, holders), job, false), ...
                                             Setup, 'its Setup');
    % Fields of the user's own go on to TUI_Main, which ignores them.
    [~, known] = tui.internal.inputName('');
    for name = reshape(setdiff(fieldnames(recording.Inputs), known), 1, [])
        recording.Unused.Setup.(name{1}) = recording.Inputs.(name{1});
    end
    % Beside the elements that fire alone, delays of zero say nothing.
    delays = tui.internal.field(recording.Inputs, 'TransmitDelays', NaN);
    if isfield(recording.Inputs, 'TransmitElement') && isnumeric(delays) && all(delays(:) == 0)
        recording.Inputs = rmfield(recording.Inputs, 'TransmitDelays');
    end
    recording = withOwnY(recording, job);
    recording.Notes = [recording.Notes, otherRows(stored, recording.Inputs, job), unusedWeights(recording, job)];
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

function notes = unusedWeights(recording, job)
    % Numbers from -1 to 1, one for each delay, are likely to be an apodization. It matters where it is not positive.
    delays = tui.internal.field(tui.internal.study.layered(job, recording.Inputs), 'TransmitDelays', []);
    notes = cell(1, 0);
    for name = reshape(fieldnames(recording.Unused), 1, [])
        values = recording.Unused.(name{1});
        if isnumeric(delays) && (isnumeric(values) || islogical(values)) && isreal(values) && ...
            numel(values) == numel(delays) && abs(max(abs(double(values(:)))) - 1) < 0.05 && ...
            nnz(values <= 0) > nnz(isnan(delays))
            notes{end + 1} = sprintf(['The file''s %s was not used. If it is the transmits'' apodization, set ', ...
                                      'TransmitDelays to NaN where an element is off, and TransmitGain to -1 for ', ...
                                      'an inverted transmit.'], name{1}); %#ok<AGROW>
        end
    end
end
