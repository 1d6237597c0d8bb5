function figures = volumeSpot(image, ticks, index, apex)
    % VOLUMESPOT  [x y z width width width peak] of the peak at one voxel of a grid. All NaN if that voxel is no peak.
    %   The image is [Nz, Nx, Ny], and TICKS is {x, y, z}. An axis of one voxel gives its place, and no width.

    counts = cellfun(@numel, ticks);
    at = zeros(1, 3);
    [at(3), at(1), at(2)] = ind2sub(counts([3, 1, 2]), index);
    around = @(reach) arrayfun(@(k) {max(1, at(k) - reach):min(counts(k), at(k) + reach)}, 1:3);
    [next, used] = deal(around(1), around(3));
    if any(counts > 1 & (at == 1 | at == counts)) || any(reshape(part(image, next), [], 1) > image(index))
        figures = NaN(1, 7);
        return
    end
    % A spline through the voxels around it is read 16 times between each two, and as finely again around the best.
    spans = arrayfun(@(k) {ticks{k}(next{k}([1, end]))}, 1:3);
    [fine, weights, best, place, voxel] = deal(ticks, {1, 1, 1}, zeros(1, 3), zeros(1, 3), ones(1, 3));
    voxel(counts > 1) = cellfun(@diff, spans(counts > 1)) / 2;
    for pass = 1:2
        for k = find(counts > 1)
            fine{k} = linspace(spans{k}(1), spans{k}(2), 33);
            weights{k} = spline(ticks{k}(used{k}), eye(numel(used{k})), fine{k});
        end
        [peak, index] = max(weighted(part(image, used), weights));
        [best(1), best(2), best(3)] = ind2sub(cellfun(@numel, fine), index);
        for k = 1:3
            [place(k), weights{k}] = deal(fine{k}(best(k)), weights{k}(:, best(k)));
            spans{k} = fine{k}(min(numel(fine{k}), max(1, best(k) + [-1, 1])));
        end
    end
    widths = NaN(1, 3);
    if isempty(apex)
        for k = find(counts > 1)
            [whole, shares] = deal(used, weights);
            [whole{k}, shares{k}] = deal(1:counts(k), eye(counts(k)));
            widths(k) = tui.internal.measurement.widthAtHalf(ticks{k}, weighted(part(image, whole), shares), ...
                                                             place(k), peak);
        end
    else
        % An upright slice has the beam as it is seen in that plane.
        upright = [counts(1:2) == 1, false];
        apex(upright) = place(upright);
        directions = tui.internal.measurement.beamAxes(place, apex);
        read = @(places) tui.internal.measurement.betweenVoxels(image, ticks, places);
        for k = 1:3
            way = directions(k, :);
            widths(k) = tui.internal.measurement.widthAlong(read, place, way, 2 / norm(way ./ voxel), peak);
        end
    end
    figures = [place, widths, peak];
end

function values = part(image, used)
    % USED and the result are in the order x, y, z.
    values = permute(image(used{[3, 1, 2]}), [2, 3, 1]);
end

function values = weighted(values, weights)
    % The sums for every choice of one column from each axis's weights, in a row, with x fastest.
    for k = 1:3
        values = reshape(values, size(weights{k}, 1), [])' * weights{k};
    end
    values = reshape(values, 1, []);
end
