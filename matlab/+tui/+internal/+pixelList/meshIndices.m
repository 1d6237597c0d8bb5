function indices = meshIndices(mesh, places)
    % MESHINDICES  The fractional indices into a mesh of rows [x y z], by Newton's method. They are 0 outside it.

    spread = @(count) 1 + (count - 1) * (1:2:7) / 8;
    [i, j, k] = ndgrid(spread(mesh.shape(1)), spread(mesh.shape(2)), spread(mesh.shape(3)));
    starts = [i(:), j(:), k(:)];
    known = tui.internal.pixelList.meshPlaces(mesh, starts);
    indices = zeros(size(places));
    % A few thousand at a time stay in the cache.
    for first = 1:4096:size(places, 1)
        own = first:min(first + 4095, size(places, 1));
        [~, nearest] = min(sum(known.^2, 2)' - 2 * places(own, :) * known', [], 2);
        indices(own, :) = searched(mesh, places(own, :), starts(nearest, :));
    end
end

function indices = searched(mesh, places, at)
    [indices, open] = deal(zeros(size(places)), (1:size(places, 1))');
    for attempt = 1:12
        [reached, slopes] = tui.internal.pixelList.meshPlaces(mesh, at);
        [a, b, c] = slopes{:};
        [miss, normal] = deal(places(open, :) - reached, cross(b, c, 2));
        step = [dot(miss, normal, 2), dot(miss, cross(c, a, 2), 2), dot(miss, cross(a, b, 2), 2)] ./ dot(a, normal, 2);
        % On the edge itself, an apex would have no slopes.
        next = min(max(at + step, 1.001), mesh.shape - 0.001);
        found = all(abs(step) < 0.01, 2);
        indices(open(found), :) = next(found, :);
        moving = ~found & any(abs(next - at) > 0.005, 2);
        [open, at] = deal(open(moving), next(moving, :));
        if isempty(open)
            return
        end
    end
end
