function warn(identifier, varargin)
    % WARN  Warn of something in a file, with the inputs of SPRINTF, so that TUI.BATCH can report it too.

    message = sprintf(varargin{:});
    tui.internal.warningLog(struct('Identifier', identifier, 'Message', message));
    warning(identifier, '%s', message);
end
