function [order, shape] = neighbours(places, shape)
    % NEIGHBOURS  Arrange a list of pixels for TUI.LOCALIZE, so that neighbours in its array are neighbours in space.
    %   PLACES has the rows [x z] or [x y z] of a list of the size SHAPE. If it is a grid, ORDER has the rows of that
    %   grid, whose SHAPE is returned. A mesh stays as it is, with an empty ORDER.

    if size(places, 2) == 3 && any(places(:, 2) ~= places(1, 2))
        [order, shape] = ofVoxels(places, shape);
        return
    end
    layout = tui.internal.pixelList.layOut('tui.localize', reshape(places(:, 1), shape(1), []), ...
                                           reshape(places(:, end), shape(1), []));
    order = layout.order(:);
    if ~isempty(order)
        shape = [size(layout.order), ones(1, numel(shape) - 2)];
    elseif isempty(layout.shape)
        error('TUI:value', ['tui.localize: the pixels of x and z are scattered; expected a grid, or a mesh such ', ...
                            'as tui.sector gives.']);
    else
        shape = [layout.shape, ones(1, numel(shape) - 2)];
    end
end

function [order, shape] = ofVoxels(places, shape)
    [index, counts, columns] = deal(1, [], [3, 1, 2]);
    for k = 1:3
        [axis, ~, along] = unique(places(:, columns(k)));
        [index, counts] = deal(index + prod(counts) * (along(:) - 1), [counts, numel(axis)]);
    end
    [index, order] = sort(index);
    if prod(counts) == numel(index) && all(diff(index) == 1)
        shape = counts;
    elseif isMesh(places, shape(shape > 1))
        order = [];
    else
        error('TUI:value', ['tui.localize: the voxels of x, z and MediumY are scattered; expected a grid, or a ', ...
                            'mesh whose neighbours in the arrays are neighbours in space.']);
    end
end

function unfolded = isMesh(places, shape)
    % Whether all the cells turn the same way. Those at a fan's apex are flat.
    unfolded = false;
    if numel(shape) < 2
        return
    end
    index = reshape(1:prod(shape), shape);
    first = reshape(index(1:end - 1, 1:end - 1, 1:max(end - 1, 1)), [], 1);
    side = @(step) places(first + step, :) - places(first, :);
    normals = cross(side(1), side(shape(1)), 2);
    if numel(shape) == 3
        sizes = sum(normals .* side(shape(1) * shape(2)), 2);
    else
        sizes = normals * mean(normals, 1)';
    end
    flat = abs(sizes) <= 1e-9 * max(abs(sizes));
    unfolded = nnz(flat) <= numel(flat) / 4 && abs(sum(sign(sizes(~flat)))) == nnz(~flat);
end
