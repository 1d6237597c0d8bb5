function values = onGrid(caller, name, values, x, z, listed)
    % ONGRID  Check that an array is one frame, [Nz, Nx], on the pixels x and z.
    %   With LISTED, x and z are a list of pixels, whose shape it must have.

    if ~isnumeric(values) && ~islogical(values)
        error('TUI:class', '%s: %s is %s; expected numbers. Check the order of the inputs.', ...
              caller, name, tui.internal.describe(values));
    end
    [expected, form] = deal([numel(z), numel(x)], '[Nz, Nx] =');
    if nargin > 5 && listed
        [expected, form] = deal(size(x), 'the size of x and z,');
        if isvector(x) && isvector(values) && numel(values) == numel(x)
            values = reshape(values, expected);
        end
    end
    if ~isequal(size(values), expected)
        mend = 'Give the x and z that it was made with.';
        if isequal([size(values, 1), size(values, 2)], expected)
            mend = 'Pick one frame, as (:, :, k) does. If it is a volume, give ''MediumY''.';
        elseif isequal([size(values, 2), size(values, 1)], expected)
            mend = 'Transpose it, or swap x and z.';
        end
        error('TUI:size', '%s: %s is %s; expected %s %dx%d. %s', caller, name, ...
              tui.internal.describe(values), form, expected(1), expected(2), mend);
    end
    values = full(double(values));
end
