function found = voxels(caller, image, x, z, y)
    % VOXELS  Check the voxels of a volume. The IMAGE only tells three vectors that are a list from three axes.
    %
    %     x, y, z   The axes of the grid, as rows. A list that is a grid, in any order, gives that grid's.
    %     mesh      As ASMESH gives it, or []. The axes are then those of a grid over it, to draw it on.
    %     listed    Whether x and z are instead a list of pixels, in the plane of a scalar y.
    %     shape     The size that an image must have, as three numbers.
    %     isList    Whether that is the size of a list.
    %     order     [Nz, Nx, Ny]: each voxel's index in a list that is a grid; else [].
    %     volumes   In proportion to what each voxel stands for; 1 where all count alike.

    names = {'z', 'x', 'MediumY'};
    places = {z, x, y};
    for k = 1:3
        values = tui.internal.numbers(caller, names{k}, column(places{k}), 'position', Inf);
        places{k} = reshape(values, size(places{k}));
    end
    counts = cellfun(@numel, places);
    vectors = cellfun(@isvector, places);
    % With three axes of n values, the image would have n^3.
    matched = [true, counts(2) == counts(1), counts(3) == counts(1) || counts(3) == 1];
    isList = ~all(vectors) || (all(matched) && counts(1) > 1 && isvector(image) && numel(image) == counts(1));
    found = struct('listed', false, 'shape', counts, 'isList', isList, 'order', [], 'mesh', [], 'volumes', 1);
    if isList
        [found, places] = fromList(caller, found, places);
    else
        places = cellfun(@(axis) {axis(:)'}, places);
        for k = find(cellfun(@(axis) any(diff(axis) <= 0), places), 1)
            error('TUI:value', '%s: %s is out of order; expected strictly increasing values, as for TUI_Main.', ...
                  caller, names{k});
        end
    end
    [found.z, found.x, found.y] = places{:};
end

function values = column(values)
    if isnumeric(values) && ~isempty(values)
        values = values(:);
    end
end

function [found, places] = fromList(caller, found, places)
    [z, x, y] = places{:};
    alike = @(other) isequal(size(other), size(x)) || (isvector(other) && isvector(x) && numel(other) == numel(x));
    if ~alike(z) || ~(alike(y) || isscalar(y))
        error('TUI:size', ['%s: x is %s, z is %s and MediumY is %s; expected three vectors, or three arrays of ', ...
                           'one size. One slice has a scalar MediumY.'], ...
              caller, tui.internal.describe(x), tui.internal.describe(z), tui.internal.describe(y));
    end
    found.shape = [size(x, 1), size(x, 2), size(x, 3)];
    if ndims(x) > 3
        error('TUI:size', '%s: x is %s; expected three dimensions at most.', caller, tui.internal.describe(x));
    elseif max(y(:)) - min(y(:)) < 1e-9
        sheet = size(squeeze(x));
        [found.listed, places] = deal(true, {reshape(z, sheet(1), []), reshape(x, sheet(1), []), y(1)});
        return
    end
    [found.order, places, volumes] = tui.internal.pixelList.asGrid(places);
    if ~isempty(found.order)
        found.volumes = reshape(volumes(found.order), size(found.order));
        return
    end
    [found.mesh, found.volumes] = tui.internal.pixelList.asMesh(x, y, z);
    if isempty(found.mesh)
        error('TUI:value', ['%s: the %d voxels of x, z and MediumY are scattered, or do not fill a volume; ', ...
                            'expected a grid in any order, 3-D arrays with no fold or gap, or a list at one y. ', ...
                            'For a slanted plane, give its own two coordinates as x and z, and no MediumY.'], ...
              caller, numel(x));
    end
    % Eight cubes to each voxel of the mesh, but no more than take a few seconds to place.
    [low, high] = deal(min(found.mesh.points, [], 1), max(found.mesh.points, [], 1));
    step = (prod(high - low) / min(1e6, 8 * numel(x)))^(1 / 3);
    places = arrayfun(@(k) {linspace(low(k), high(k), 2 + round((high(k) - low(k)) / step))}, [3, 1, 2]);
end
