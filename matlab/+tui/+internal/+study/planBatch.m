function report = planBatch(files, folder, job)
    % PLANBATCH  Name each file's result, and settle those that need no work. The others have an empty Status.

    % LOAD warns of a variable that a file lacks, and Octave's LOWER of a name that is not UTF-8.
    state = warning('off', 'all');
    restore = onCleanup(@() warning(state));
    report = struct('File', files, 'Result', '', 'Status', '', 'Identifier', '', 'Message', '');
    [~, stems] = cellfun(@fileparts, files, 'UniformOutput', false);
    [~, ~, kinds] = unique(lower(stems));
    counts = accumarray(kinds(:), 1);
    for k = 1:numel(files)
        % Recordings of one name in several folders must not replace each other's results, in this run or a later one.
        names = resultNames(files{k});
        [plain, marked] = deal(tui.internal.inFolder(folder, names{1}), tui.internal.inFolder(folder, names{2}));
        [report(k).Result, stored] = deal(plain, header(plain));
        if ~isFrom(stored, files{k}) && (isfile(plain) || isfile(marked) || counts(kinds(k)) > 1)
            [report(k).Result, stored] = deal(marked, header(marked));
        end
        [wanted, stamp] = tui.internal.study.resultHeader(files{k}, job);
        written = tui.internal.study.fileStamp(report(k).Result);
        standing = tui.internal.core('tui.batch', 'resultState', ...
                                     {'stored', stored, 'wanted', wanted, 'changed', stamp.Seconds, ...
                                      'written', written.Seconds(1:min(1, end)), 'now', 86400 * now()});
        if strcmp(standing, 'later')
            [report(k).Status, report(k).Identifier] = deal('failed', 'TUI:file');
            report(k).Message = sprintf('%s is from a later TUI, and is kept. Upgrade, or name another folder.', ...
                                        report(k).Result);
        elseif ~job.Overwrite && strcmp(standing, 'same') && isFrom(stored, files{k}) && ...
            isequaln(tui.internal.field(stored.Settings, 'Loader', []), wanted.Settings.Loader)
            report(k) = skipped(report(k));
        end
    end
end

function entry = skipped(entry)
    try
        entry = tui.internal.study.withWarnings(entry, getfield(load(entry.Result, '-mat', 'Info'), 'Info'));
        entry.Status = 'skipped';
    catch
        % A result whose Info cannot be read is made again.
    end
end

function names = resultNames(file)
    % The plain name, and the one with a checksum. Octave's characters are bytes.
    names = struct2cell(tui.internal.core('tui.batch', 'resultNames', {'file', tui.internal.nameBytes(file)}));
    if tui.internal.isOctave()
        names = cellfun(@char, names, 'UniformOutput', false);
    else
        names = cellfun(@(name) native2unicode(name, 'UTF-8'), names, 'UniformOutput', false);
    end
end

function stored = header(result)
    % What a result says of itself; no fields if it is absent, or is no result.
    try
        stored = load(result, '-mat', 'FormatVersion', 'Source', 'Settings');
    catch
        stored = struct();
    end
end

function same = isFrom(stored, file)
    same = isfield(stored, 'Source') && isfield(stored.Source, 'File') && isequal(stored.Source.File, file);
end
