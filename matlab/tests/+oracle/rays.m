function [times, angles, clearance] = rays(medium, elementX, elementZ, x, z, spacing)
    % RAYS  Fermat's least time from every element to every point, [points, elements], by brute force in double.
    %   MEDIUM has surfaces (functions of x, from the top), speeds, and water: the layer whose leg gives ANGLES,
    %   which are from the z axis. Each surface is tried every SPACING over +-30 mm, and the best try is moved to
    %   the vertex of its parabola. CLEARANCE is each point's distance from the nearest surface, along z.

    [x, z] = deal(x(:), z(:));
    depths = cell2mat(cellfun(@(surface) surface(x), medium.surfaces, 'UniformOutput', false));
    depths = reshape(depths, numel(x), []);
    layer = 1 + sum(z > depths + 1e-9, 2);
    clearance = min([inf(size(z)), abs(z - depths)], [], 2);
    times = hypot(x - elementX(:)', z - elementZ(:)') / medium.speeds(1);
    angles = atan2(x - elementX(:)', z - elementZ(:)');

    nodes = (-30e-3:spacing:30e-3)';
    for k = 1:max(layer) - 1
        here = medium.surfaces{k}(nodes);
        if k == 1
            arrival.time = hypot(nodes - elementX(:)', here - elementZ(:)') / medium.speeds(1);
            arrival.angle = atan2(nodes - elementX(:)', here - elementZ(:)');
        else
            arrival = onward(arrival, medium, k, nodes, nodes, here);
        end
        below = layer == k + 1;
        if any(below)
            ray = onward(arrival, medium, k + 1, nodes, x(below), z(below));
            times(below, :) = ray.time;
            angles(below, :) = ray.angle;
        end
    end
end

function ray = onward(arrival, medium, layer, nodes, x, z)
    % Carries the arrivals at the surface above LAYER on to points in it.
    surface = medium.surfaces{layer - 1};
    legs = hypot(x' - nodes, z' - surface(nodes)) / medium.speeds(layer);
    [ray.time, ray.angle] = deal(zeros(numel(x), size(arrival.time, 2)));
    for e = 1:size(arrival.time, 2)
        total = arrival.time(:, e) + legs;
        [~, best] = min(total(2:end - 1, :), [], 1);
        best = best(:) + 1;
        tries = total(best + (0:numel(x) - 1)' * numel(nodes) + (-1:1));
        tries = reshape(tries, [], 3);
        shift = max(-1, min(1, (tries(:, 1) - tries(:, 3)) ./ (2 * tries * [1; -2; 1])));
        parabola = [shift .* (shift - 1) / 2, 1 - shift.^2, shift .* (shift + 1) / 2];
        between = @(values) sum(parabola .* reshape(values(best + (-1:1)), [], 3), 2);
        from = between(nodes);
        ray.time(:, e) = between(arrival.time(:, e)) + hypot(x - from, z - surface(from)) / medium.speeds(layer);
        if layer == medium.water
            ray.angle(:, e) = atan2(x - from, z - surface(from));
        else
            ray.angle(:, e) = between(arrival.angle(:, e));
        end
    end
end
