function values = betweenVoxels(image, ticks, places)
    % BETWEENVOXELS  A cubic spline through a volume on the TICKS {x, y, z}, at rows [x y z]. NaN outside it.

    [used, weights] = deal(cell(1, 3));
    for k = 1:3
        [used{k}, weights{k}] = tui.internal.measurement.splineWeights(ticks{k}, places(:, k)');
    end
    count = size(places, 1);
    values = permute(image(used{[3, 1, 2]}), [2, 3, 1]);
    values = reshape(weights{1}' * reshape(values, numel(used{1}), []), count, numel(used{2}), []);
    values = sum(reshape(sum(values .* weights{2}', 2), count, []) .* weights{3}', 2);
end
