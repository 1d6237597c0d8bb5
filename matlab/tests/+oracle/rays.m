function [times, angles, clearance, inBone] = rays(medium, elementX, elementZ, x, z, spacing)
    % RAYS  Fermat's least time from every element to every point, [points, elements], by brute force in double.
    %   MEDIUM has surfaces (functions of x, from the top), speeds, and water: the layer whose leg gives ANGLES,
    %   which are from the z axis. Each surface is tried every SPACING, to 5 mm beyond all the points and elements.
    %   The best try is moved to the vertex of its parabola. CLEARANCE is each point's distance from the nearest
    %   surface, along z.
    %   If MEDIUM names a layer as bone, INBONE is each ray's angle there to the normal of the face that it meets more
    %   flatly. It is 0 for a leg that is under medium.shortest. With medium.along and medium.shape, that bone is
    %   anisotropic. medium.delay is a function of the x at which a ray crosses the last surface.

    [x, z] = deal(x(:), z(:));
    depths = cell2mat(cellfun(@(surface) surface(x), medium.surfaces, 'UniformOutput', false));
    depths = reshape(depths, numel(x), []);
    layer = 1 + sum(z > depths + 1e-9, 2);
    clearance = min([inf(size(z)), abs(z - depths)], [], 2);
    times = hypot(x - elementX(:)', z - elementZ(:)') / medium.speeds(1);
    angles = atan2(x - elementX(:)', z - elementZ(:)');
    inBone = zeros(size(times));

    ends = [min([x; elementX(:)]), max([x; elementX(:)])] + [-5e-3, 5e-3];
    nodes = spacing * (floor(ends(1) / spacing):ceil(ends(2) / spacing))';
    for k = 1:max(layer) - 1
        here = medium.surfaces{k}(nodes);
        if k == 1
            arrival.time = hypot(nodes - elementX(:)', here - elementZ(:)') / medium.speeds(1);
            arrival.angle = atan2(nodes - elementX(:)', here - elementZ(:)');
            arrival.inBone = zeros(size(arrival.time));
        else
            arrival = onward(arrival, medium, k, nodes, nodes, here, medium.surfaces{k});
        end
        below = layer == k + 1;
        if any(below)
            ray = onward(arrival, medium, k + 1, nodes, x(below), z(below), []);
            times(below, :) = ray.time;
            angles(below, :) = ray.angle;
            inBone(below, :) = ray.inBone;
        end
    end
end

function ray = onward(arrival, medium, layer, nodes, x, z, next)
    % Carries the arrivals at the surface above LAYER on to points in it, or to those of the NEXT surface.
    surface = medium.surfaces{layer - 1};
    [depths, entering] = deal(surface(nodes), tilt(surface, nodes));
    [best, shift] = deal(zeros(numel(x), size(arrival.time, 2)));
    for first = 1:256:numel(x)
        some = (first:min(first + 255, numel(x)))';
        legs = legTimes(medium, layer, x(some)' - nodes, z(some)' - depths, entering);
        [best(some, :), shift(some, :)] = quickest(arrival.time, legs);
    end
    parabola = @(before, at, after) shift .* (shift - 1) / 2 .* before + (1 - shift.^2) .* at + ...
        shift .* (shift + 1) / 2 .* after;
    around = @(values, index) parabola(pick(values, index - 1), pick(values, index), pick(values, index + 1));
    between = @(values) around(values, best + (0:size(values, 2) - 1) * numel(nodes));
    from = between(nodes);
    atCrossings = @(f) reshape(f(from(:)), size(from));
    [run, fall] = deal(x - from, z - atCrossings(surface));
    ray.time = between(arrival.time) + legTimes(medium, layer, run, fall, atCrossings(@(at) tilt(surface, at)));
    if layer > numel(medium.surfaces) && isfield(medium, 'delay')
        ray.time = ray.time + atCrossings(medium.delay);
    end
    if layer == medium.water
        ray.angle = atan2(run, fall);
    else
        ray.angle = between(arrival.angle);
    end
    if layer == oracle.field(medium, 'bone', 0)
        flattest = abs(atan2(run, fall) + between(entering));
        if ~isempty(next)
            flattest = max(flattest, abs(atan2(run, fall) + tilt(next, x)));
        end
        ray.inBone = asin(sin(flattest)) .* (hypot(run, fall) >= medium.shortest);
    else
        ray.inBone = between(arrival.inBone);
    end
end

function [best, shift] = quickest(arrivals, legs)
    % For [nodes, elements] and [nodes, points]: the best node, [points, elements], and the SHIFT to the vertex.
    [count, points] = size(legs);
    [best, inner] = deal(zeros(points, size(arrivals, 2)), legs(2:end - 1, :));
    for e = 1:size(arrivals, 2)
        [~, best(:, e)] = min(arrivals(2:end - 1, e) + inner, [], 1);
    end
    best = best + 1;
    total = @(node) pick(arrivals, node + (0:size(arrivals, 2) - 1) * count) + ...
        pick(legs, node + (0:points - 1)' * count);
    [before, after] = deal(total(best - 1), total(best + 1));
    shift = max(-1, min(1, (before - after) ./ (2 * (before - 2 * total(best) + after))));
end

function values = pick(values, index)
    values = reshape(values(index), size(index));
end

function times = legTimes(medium, layer, run, fall, entering)
    speed = medium.speeds(layer);
    if layer == oracle.field(medium, 'bone', 0) && oracle.field(medium, 'along', speed) ~= speed
        t = atan2(run, fall) + entering;
        speed = medium.along - (medium.along - speed) * (medium.shape * sin(t).^2 .* cos(t).^2 + cos(t).^4);
    end
    times = hypot(run, fall) ./ speed;
end

function angle = tilt(surface, x)
    angle = atan((surface(x + 1e-7) - surface(x - 1e-7)) / 2e-7);
end
