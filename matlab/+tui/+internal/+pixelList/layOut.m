function layout = layOut(caller, x, z)
    % LAYOUT  Find which pixels of a list are neighbours.
    %   A list that is a grid, in any order, gives that grid's rows x and z, and ORDER, [Nz, Nx]: each pixel's index in
    %   the list. Any other has an empty ORDER, and gives
    %
    %     points      A row [x z] for each pixel.
    %     triangles   Rows of three pixels, which tile the area that the list covers.
    %     shape       The list's size, if its rows and columns form a mesh; else [].
    %
    %   Both have AREAS, in the list's shape: in proportion to what each pixel stands for.

    [order, ticks, areas] = tui.internal.pixelList.asGrid({z, x});
    if ~isempty(order)
        layout = struct('x', ticks{2}, 'z', ticks{1}, 'order', order, 'areas', areas);
        return
    end

    points = [x(:), z(:)];
    [triangles, shape] = deal(meshTriangles(points, size(x)), size(x));
    if isempty(triangles)
        [triangles, shape] = deal(scatteredTriangles(points), []);
    else
        triangles = triangles(~spansAGap(points, triangles), :);
    end
    if isempty(triangles)
        error('TUI:value', ['%s: the %d pixels of x and z lie along lines, or are too few; expected a list that ', ...
                            'covers an area. Use plot for a profile.'], caller, numel(x));
    end
    areas = accumarray(triangles(:), repmat(abs(signedAreas(points, triangles)), 3, 1), [numel(x), 1]);
    layout = struct('order', [], 'points', points, 'triangles', triangles, 'shape', shape, ...
                    'areas', reshape(areas, size(x)));
end

function triangles = meshTriangles(points, shape)
    % Two triangles for each cell of the matrix, or none if the cells fold over each other.
    index = reshape(1:prod(shape), shape);
    first = reshape(index(1:end - 1, 1:end - 1), [], 1);
    triangles = [first + [0, 1, shape(1) + 1]; first + [0, shape(1) + 1, shape(1)]];
    areas = signedAreas(points, triangles);
    % A sector that starts at its apex has one row of flat triangles.
    flat = abs(areas) <= 1e-9 * max([abs(areas); 0]);
    triangles = triangles(~flat, :);
    if (any(areas(~flat) > 0) && any(areas(~flat) < 0)) || nnz(flat) > numel(flat) / 4
        triangles = [];
    end
end

function triangles = scatteredTriangles(points)
    triangles = [];
    [distinct, index] = unique(points, 'rows');
    centred = distinct - mean(distinct, 1);
    spread = svd(centred);
    if numel(index) < 4 || spread(2) < 1e-5 * spread(1)
        return
    end
    centred = centred / max(abs(centred(:)));
    found = delaunay(centred(:, 1), centred(:, 2));
    sides = sideLengths(centred, found);
    % Pixels along a few lines have only long triangles between them, so none of those stands out as a gap.
    sliver = max(sides, [], 2) > max(0.25, 10 * min(sides, [], 2));
    found = found(~(spansAGap(centred, found) | sliver | abs(signedAreas(centred, found)) < 1e-14), :);
    % An area has about two triangles for each pixel, and a curve has less than one.
    if size(found, 1) >= numel(index)
        triangles = index(found);
    end
end

function gap = spansAGap(points, triangles)
    % A triangle far longer than those around its corners bridges a hole, such as that inside a sector's first arc.
    longest = max(sideLengths(points, triangles), [], 2);
    each = @(values, reduce) accumarray(triangles(:), repmat(values, 3, 1), [size(points, 1), 1], reduce);
    atCorners = @(values) reshape(values(triangles), size(triangles));
    usual = each(longest, @min);
    % Random pixels crowd here and there, so look one triangle further.
    usual = each(max(atCorners(usual), [], 2), @max);
    gap = longest > 4 * max(atCorners(usual), [], 2);
end

function lengths = sideLengths(points, triangles)
    places = complex(points(:, 1), points(:, 2));
    lengths = reshape(abs(places(triangles) - places(triangles(:, [2, 3, 1]))), size(triangles));
end

function areas = signedAreas(points, triangles)
    one = points(triangles(:, 2), :) - points(triangles(:, 1), :);
    other = points(triangles(:, 3), :) - points(triangles(:, 1), :);
    areas = (one(:, 1) .* other(:, 2) - one(:, 2) .* other(:, 1)) / 2;
end
