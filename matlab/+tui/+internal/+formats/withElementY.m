function Setup = withElementY(Setup, y, count)
    % WITHELEMENTY  Give Setup the y that a file has for its COUNT elements. A row at y = 0 needs none.
    %   A row at another y keeps that: its plane is imaged as any row's is, and a volume is in the file's coordinates.

    Setup.ElementY = reshape(y, 1, []);
    if tui.internal.formats.isLevel([0, Setup.ElementY])
        Setup = rmfield(Setup, 'ElementY');
    elseif tui.internal.formats.isLevel(y)
        Setup.ElementY = repmat(y(1), 1, count);
    end
end
