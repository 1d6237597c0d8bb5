function [mesh, volumes] = asMesh(x, y, z)
    % ASMESH  Three arrays whose neighbours are neighbours in space, as in a pyramid of beams. MESH is [] if they fold
    %   or have a gap. It has their shape and points, a row [x y z] for each voxel.
    %   VOLUMES, in that shape, is in proportion to what each voxel stands for.

    [mesh, volumes] = deal([]);
    if ndims(x) ~= 3 || any(size(x) < 2)
        return
    end
    places = cat(4, x, y, z);
    for k = 1:3
        jumps = abs(diff(log(sqrt(sum(diff(places, 1, k).^2, 4)) + 1e-9), 1, k));
        if size(x, k) > 2 && any(jumps(:) > log(4))
            return
        end
    end
    slopes = cell(3, 3);
    for k = 1:3
        [slopes{k, :}] = gradient(places(:, :, :, k));
    end
    along = @(k) reshape(cat(4, slopes{:, k}), [], 3);
    signed = dot(along(1), cross(along(2), along(3), 2), 2);
    % A pyramid that starts at its apex has one layer with no volume.
    solid = abs(signed) > 1e-9 * max(abs(signed));
    if any(signed(solid) > 0) == any(signed(solid) < 0)
        return
    end
    mesh = struct('shape', size(x), 'points', reshape(places, [], 3));
    volumes = reshape(abs(signed), size(x));

    % A mesh may also come round onto itself, or bend too much to be searched. Then cells are not found where they are.
    [i, j, k] = ndgrid(spread(size(x, 1)), spread(size(x, 2)), spread(size(x, 3)));
    middles = [i(:), j(:), k(:)];
    found = tui.internal.pixelList.meshIndices(mesh, tui.internal.pixelList.meshPlaces(mesh, middles));
    if ~all(abs(found(:) - middles(:)) < 0.05)
        [mesh, volumes] = deal([]);
    end
end

function middles = spread(count)
    middles = unique(round(linspace(1, count - 1, 8))) + 0.5;
end
