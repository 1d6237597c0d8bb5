function [depths, x] = facesAt(caller, surfaces, y, x)
    % FACESAT  Check one frame's Surfaces, and read them at the rows Y and X, as [numel(x), numel(y), surfaces].
    %   With no X they are read at their own, which is returned as a column. They are NaN beyond their own X and Y,
    %   but with no Y or only one they do not change along y.

    ownY = [];
    if isstruct(surfaces) && isscalar(surfaces)
        ownY = tui.internal.field(surfaces, 'Y', []);
    end
    if isempty(ownY) || isempty(tui.internal.field(surfaces, 'Z', []))
        [ownX, depths] = tui.internal.picture.surfaceLines(caller, surfaces);
        depths = repmat(permute(depths, [1, 3, 2]), 1, max(1, numel(y)));
    elseif isempty(y)
        error('TUI:missingField', '%s: Surfaces has Y, so it is a volume''s. Give the image''s ''MediumY'' too.', ...
              caller);
    else
        [ownX, ownY, depths] = sheets(caller, surfaces, ownY);
        if isscalar(ownY)
            depths = repmat(depths, 1, numel(y));
        else
            depths = permute(linear(caller, 'Y', ownY, permute(depths, [2, 1, 3]), y), [2, 1, 3]);
        end
    end
    if nargin < 4
        x = ownX;
    elseif isempty(depths)
        depths = zeros(numel(x), numel(y), 0);
    else
        depths = linear(caller, 'X', ownX, depths, x);
    end
end

function [x, y, depths] = sheets(caller, surfaces, y)
    if isempty(tui.internal.field(surfaces, 'X', []))
        error('TUI:missingField', '%s: Surfaces lacks X. Give a struct such as Info.Surfaces.', caller);
    end
    x = tui.internal.numbers(caller, 'Surfaces.X', tui.internal.field(surfaces, 'X', []), 'position', Inf)';
    y = tui.internal.numbers(caller, 'Surfaces.Y', y, 'position', Inf)';
    depths = tui.internal.field(surfaces, 'Z', []);
    if ~isnumeric(depths) || ndims(depths) > 3 || size(depths, 3) > 2 || ...
        ~isequal([size(depths, 1), size(depths, 2)], [numel(x), numel(y)])
        error('TUI:size', ['%s: Surfaces.Z is %s; expected [numel(X), numel(Y)] = %dx%d, and a page for each of ', ...
                           'one or two surfaces. Are x and y swapped?'], ...
              caller, tui.internal.describe(depths), numel(x), numel(y));
    end
    tui.internal.numbers(caller, 'Surfaces.Z', [0; reshape(depths(~isnan(depths)), [], 1)], 'position', Inf);
    depths = double(depths);
end

function values = linear(caller, name, knots, values, places)
    % Along the first dimension. A place on a knot, to within rounding, has that knot's value even beside a NaN.
    if any(diff(knots) <= 0)
        error('TUI:value', '%s: Surfaces.%s is out of order; expected strictly increasing values.', caller, name);
    end
    index = NaN(numel(places), 1);
    if ~isscalar(knots)
        index = interp1(knots, (1:numel(knots))', places(:));
    end
    [gap, nearest] = min(abs(places(:) - knots'), [], 2);
    index(gap < 1e-8) = nearest(gap < 1e-8);
    share = index - floor(index);
    index(isnan(index)) = 1;
    values = values(floor(index), :, :) + share .* (values(ceil(index), :, :) - values(floor(index), :, :));
end
