function writeWhole(caller, file, write)
    % WRITEWHOLE  Have WRITE make a file under a passing name beside FILE, and then rename it in one step.

    [folder, ~, extension] = fileparts(file);
    if tui.internal.isOctave()
        % Its FOPEN knows the home folder's sign, but its UNLINK and the module do not.
        folder = feval('tilde_expand', folder);
    end
    [~, unique] = fileparts(tempname());
    % The library that writes NIfTI knows its ending only in small letters.
    passing = tui.internal.noOption(tui.internal.inFolder(folder, ['tui-partial-', unique, lower(extension)]));
    [stream, reason] = fopen(passing, 'w');
    if stream < 0
        error('TUI:file', '%s cannot write %s: %s. Check that its folder is there, and is yours.', caller, file, ...
              reason);
    end
    fclose(stream);
    tidy = onCleanup(@() tui.internal.discard(passing));
    write(passing);
    % Octave's movefile goes through a shell, which reads too much into a name.
    if tui.internal.isOctave()
        [failed, reason] = rename(passing, file);
    else
        [moved, reason] = movefile(passing, file, 'f');
        failed = ~moved;
    end
    if failed
        error('TUI:file', '%s cannot replace %s: %s. Close it in other programs.', caller, file, reason);
    end
end
