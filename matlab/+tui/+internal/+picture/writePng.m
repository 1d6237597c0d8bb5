function writePng(caller, window, file, resolution)
    % WRITEPNG  Print a figure to FILE, whole or not at all. RESOLUTION is in dots per inch, or [] for the host's own.

    tui.internal.writeBytes(caller, file, printed(caller, window, double(resolution)));
end

function bytes = printed(caller, window, resolution)
    options = arrayfun(@(dots) sprintf('-r%d', round(dots)), resolution, 'UniformOutput', false);
    % Octave's print hands its files' names to a shell, so it is never given the user's folder. Its own files are in
    % the temporary one: with a blank in that name, it would remove the file that the first word names.
    scratch = [tempname(), '.png'];
    if tui.internal.isOctave() && isunix() && any(isspace(scratch) | ismember(scratch, '''"`$%&;|<>()\'))
        error('TUI:file', ['%s: the temporary folder is %s; expected a name with no blank, quote or other sign ', ...
                           'of the shell, which Octave cannot print through. Set TMPDIR to another.'], ...
              caller, tempdir());
    end
    try
        expectRoom(window, max([150, resolution]) / 150);
        print(window, '-dpng', options{:}, scratch);
        bytes = tui.internal.takeBytes(caller, scratch);
    catch problem
        tui.internal.discard(scratch);
        if ~tui.internal.isOutOfMemory(problem)
            rethrow(problem);
        end
        error('TUI:tooLarge', ['%s: there is no room in the memory to print the figure. Clear other variables. ', ...
                               'The cause: %s'], caller, problem.message);
    end
end

function expectRoom(window, scale)
    % Octave prints a Qt figure through IMWRITE, which aborts the host if the memory runs out. A figure can be drawn
    % without the module, so that may not be there to ask.
    if tui.internal.isOctave() && strcmp(get(window, '__graphics_toolkit__'), 'qt') && exist('TUI_Main', 'file') == 3
        % A print has about four pixels to each on the screen, in several copies, and a thread for each core.
        place = getpixelposition(window);
        TUI_Main('room', ceil(128 * scale^2 * place(3) * place(4)) + 2^23 * feval('nproc'));
    end
end
