function y = thirdAxis(caller, options)
    % THIRDAXIS  The option MediumY, which may be spelt Y. It is [] in a call on a plane.

    y = options.MediumY;
    if isempty(y)
        y = options.Y;
    elseif ~isempty(options.Y)
        error('TUI:value', '%s: ''MediumY'' and ''Y'' are one option, and both were given. Give one.', caller);
    end
end
