function entry = withWarnings(entry, info)
    % WITHWARNINGS  Give a file's entry in the report of TUI.BATCH the warnings in its result's Info, the last first.

    % The rest may be large.
    info = rmfield(info, setdiff(fieldnames(info), {'Warnings', 'Surfaces'}));
    told = tui.internal.core('tui.batch', 'resultWarnings', {'info', info});
    [entry.Identifier, entry.Message] = deal(told.Identifier, told.Message);
end
