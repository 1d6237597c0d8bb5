function [header, stamp] = resultHeader(file, job)
    % RESULTHEADER  The variables that say what a result of TUI.BATCH is made from. A rerun compares them.
    %   STAMP is the recording's, from TUI.INTERNAL.STUDY.FILESTAMP.

    inputs = {'probe', job.Probe, 'inputs', job.Inputs, 'removed', strjoin(job.Removed, ' ')};
    header = tui.internal.core('tui.batch', 'resultHeader', inputs);
    stamp = tui.internal.study.fileStamp(file);
    header.Source = struct('File', file, 'Bytes', stamp.Bytes, 'Modified', stamp.Modified);
    header.Settings.Loader = job.Loader;
    header.Settings = plain(header.Settings);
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
