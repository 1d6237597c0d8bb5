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
        names = resultNames(stems{k}, files{k});
        [plain, marked] = deal(tui.internal.inFolder(folder, names{1}), tui.internal.inFolder(folder, names{2}));
        [report(k).Result, stored] = deal(plain, header(plain));
        if ~isFrom(stored, files{k}) && (isfile(plain) || isfile(marked) || counts(kinds(k)) > 1)
            [report(k).Result, stored] = deal(marked, header(marked));
        end
        [wanted, stamp] = tui.internal.study.resultHeader(files{k}, job);
        if isfield(stored, 'FormatVersion') && ~isequal(stored.FormatVersion, wanted.FormatVersion)
            [report(k).Status, report(k).Identifier] = deal('failed', 'TUI:file');
            report(k).Message = sprintf('%s is from a later TUI, and is kept. Upgrade, or name another folder.', ...
                                        report(k).Result);
        elseif ~job.Overwrite && isequaln(stored, wanted) && ~mayHaveChanged(stamp, report(k).Result)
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

function names = resultNames(stem, file)
    % The plain name, and the one with a checksum. A file system takes 255 bytes of a name.
    fits = @(name) numel(bytes(name)) <= 255;
    ending = sprintf('_%08x_tui.mat', checksum(file));
    names = {[stem, '_tui.mat'], [stem, ending]};
    if ~fits(names{2})
        ascii = stem(double(stem) < 128);
        names{2} = [ascii(1:min(end, 200)), ending];
    end
    if ~fits(names{1})
        names{1} = names{2};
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

function doubt = mayHaveChanged(stamp, result)
    % A file's time counts whole seconds, so it vouches only for a result of a later second. A time that is still to
    % come is that of a wrong clock, and would have its recording imaged on every run.
    written = tui.internal.study.fileStamp(result);
    since = stamp.Seconds - written.Seconds(1);
    doubt = any(since == 0 | (since > 0 & stamp.Seconds <= 86400 * now()));
end

function value = checksum(text)
    value = 0;
    for byte = bytes(text)
        value = mod(value * 65599 + byte, 2^32);
    end
end

function values = bytes(text)
    % Octave's characters are bytes already.
    if ~tui.internal.isOctave()
        text = unicode2native(text, 'UTF-8');
    end
    values = double(text);
end
