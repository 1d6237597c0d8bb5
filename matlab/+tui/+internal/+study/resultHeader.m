function [header, stamp] = resultHeader(file, job)
    % RESULTHEADER  The variables that say what a result of TUI.BATCH is made from. A rerun compares them.
    %   STAMP is the recording's, from TUI.INTERNAL.STUDY.FILESTAMP.

    header.FormatVersion = 1;
    stamp = tui.internal.study.fileStamp(file);
    header.Source = struct('File', file, 'Bytes', stamp.Bytes, 'Modified', stamp.Modified);
    header.Settings = struct('Probe', decisive(job.Probe), 'Inputs', decisive(job.Inputs), ...
                             'Removed', strjoin(sort(job.Removed), ' '), 'Loader', {plain(job.Loader)});
end

function kept = decisive(inputs)
    % The settings that decide the image. Where it is made does not, nor do the user's own fields.
    [~, names] = tui.internal.inputName('');
    kept = struct();
    for name = names(isfield(inputs, names) & ~ismember(names, {'Backend', 'Device', 'OutputDevice'}))
        value = plain(inputs.(name{1}));
        if ischar(value)
            value = lower(value);
        elseif isvector(value)
            value = reshape(value, 1, []);
        end
        kept.(name{1}) = value;
    end
end

function value = plain(value)
    % As arrays, cells and structs, which every reader of MAT files knows. A function counts with what it captured.
    if isa(value, 'function_handle')
        about = functions(value);
        captured = {};
        if strcmp(about.type, 'anonymous')
            captured = about.workspace;
        end
        text = func2str(value);
        value = struct('Text', text(~ismember(double(text), [9:13, 32])), 'Captured', {plain(captured)});
    elseif iscell(value)
        value = cellfun(@plain, value, 'UniformOutput', false);
    elseif isstruct(value)
        for k = 1:numel(value)
            for name = reshape(fieldnames(value), 1, [])
                value(k).(name{1}) = plain(value(k).(name{1}));
            end
        end
    elseif isa(value, 'string')
        value = char(value);
    elseif isa(value, 'gpuArray')
        value = gather(value);
    elseif ~isnumeric(value) && ~islogical(value) && ~ischar(value)
        value = class(value);
    end
end
