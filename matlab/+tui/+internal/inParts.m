function result = inParts(caller, command, name, run, inputs, options)
    % INPARTS  TUI.INTERNAL.CORE for a command that takes a RUN of images, its input NAME, a part at a time.
    %   A copy of the whole run may not fit in the memory.

    described = run;
    if islogical(run)
        described = struct('Size', size(run), 'Like', true);
    elseif isnumeric(run)
        described = struct('Size', size(run), 'Like', 1 + 1i * ~isreal(run));
    end
    result = tui.internal.core(caller, command, [{name, described}, inputs], options);
    task = result.Task;
    % A task that is given no part ends, and leaves no file behind.
    tidy = onCleanup(@() tui.internal.core(caller, 'part', {'task', task}));
    run = reshape(run, result.FrameSize, []);
    while isfield(result, 'Task')
        if isempty(result.Pixels)
            part = run(:, result.First:result.Last);
        else
            part = run(result.Pixels, result.First:result.Last);
        end
        result = tui.internal.core(caller, 'part', {'task', task, 'part', full(tui.internal.onHost(part))});
    end
end
