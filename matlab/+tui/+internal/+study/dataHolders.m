function holders = dataHolders(names, spellings)
    % DATAHOLDERS  The NAMES of a recording's variables that hold its samples, by their SPELLINGS.

    data = tui.internal.formats.isDataName(spellings);
    if numel(unique(spellings(data))) ~= 1
        error('TUI:missingField', ...
              'The recording has %s; expected one of RfData, rf and iq. Pick it in a ''Loader''.', ...
              strjoin(names(1:min(end, 20))', ', '));
    end
    holders = names(data);
end
