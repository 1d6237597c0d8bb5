function throughModule(file, write)
    % THROUGHMODULE  Write a file whole or not at all, where WRITE has the module fill it under a passing name.

    tui.internal.writeWhole('tui.export', file, @(passing) explained(write, passing, file));
end

function explained(write, passing, file)
    try
        write(passing);
    catch problem
        if ~strcmp(problem.identifier, 'TUI:file')
            rethrow(problem);
        end
        % The module does not know the user's name for the file.
        error('TUI:file', 'tui.export cannot write all of %s. %s Check that its disk has room.', file, ...
              strrep(problem.message, 'TUI_Main: ', ''));
    end
end
