function [image, x, z] = envelope(caller, image, x, z, listed)
    % ENVELOPE  Check an image and its pixels. Returns its magnitude and two rows, all as doubles.
    %   With LISTED, x and z are a list of pixels, and are returned in the image's shape.

    listed = nargin > 4 && listed;
    if listed
        shape = size(x);
        x = reshape(tui.internal.numbers(caller, 'x', x(:), 'position', Inf), shape);
        z = reshape(tui.internal.numbers(caller, 'z', z(:), 'position', Inf), shape);
    else
        x = tui.internal.numbers(caller, 'x', x, 'position', Inf);
        z = tui.internal.numbers(caller, 'z', z, 'position', Inf);
        if any(diff(x) <= 0) || any(diff(z) <= 0)
            error('TUI:value', '%s: x or z is out of order; expected strictly increasing values, as for TUI_Main.', ...
                  caller);
        end
    end
    image = tui.internal.picture.onGrid(caller, 'the image', image, x, z, listed);
    image = tui.internal.picture.magnitude(caller, image);
end
