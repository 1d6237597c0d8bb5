function listed = isList(caller, image, x, z)
    % ISLIST  Whether x and z give each pixel's own place, and are not the axes of a grid.

    matrices = [isnumeric(x) && ~isempty(x) && ~isvector(x), isnumeric(z) && ~isempty(z) && ~isvector(z)];
    if any(matrices) && isnumeric(x) && isnumeric(z) && ~(isequal(size(x), size(z)) && ismatrix(x))
        error('TUI:size', ['%s: x is %s and z is %s; expected two vectors, or two matrices of one size such as ', ...
                           'tui.sector gives. For a volume, give ''MediumY'' too.'], ...
              caller, tui.internal.describe(x), tui.internal.describe(z));
    end
    % On a grid, two vectors of n values would have an image of n by n.
    counts = [numel(image), numel(x), numel(z)];
    listed = all(matrices) || (isvector(image) && counts(1) > 1 && all(counts == counts(1)));
end
