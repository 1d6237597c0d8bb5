function [times, weights, leans, shape] = volumeRays(s)
    % VOLUMERAYS  Each element's time and weight at each voxel of a scene, by Fermat's principle in double precision.
    %   The scene's Faces are functions of x and y, and so is its FaceDelay. Its Normals, [elements, 3], are along z by
    %   default. LEANS, [voxels, elements, 2], are the parts along x and y of each ray's direction in the skin.
    %   Every ray is found by itself, from differences of its time alone.

    [x, y, z] = deal(s.MediumX, s.Setup.MediumY, s.MediumZ);
    if isvector(x) && ~oracle.field(s.Setup, 'PixelList', false)
        [z, x, y] = ndgrid(z, x, y);
    end
    [shape, count, given] = deal(size(x), numel(x), @(name, default) oracle.field(s.Setup, name, default));
    skin = s.Setup.WaterSoundSpeed;
    medium = struct('faces', {oracle.field(s, 'Faces', {})}, 'speeds', skin, 'bone', Inf, 'along', 0, ...
                    'shape', given('BoneAnisotropyShape', 1.4));
    if ~isempty(medium.faces)
        bone = s.Setup.BoneSoundSpeed;
        medium.speeds = [skin, bone(1), given('BrainSoundSpeed', skin)];
        [medium.bone, medium.along] = deal(2, bone(end));
    end
    lens = given('LenseThickness', 0);
    if lens > 0
        medium.faces = [{@(x, y) lens + 0 * x}, medium.faces];
        [medium.speeds, medium.bone] = deal([s.Setup.LenseSoundSpeed, medium.speeds], medium.bone + 1);
    end

    from = repelem([s.ElementX(:), s.Setup.ElementY(:), s.ElementZ(:)], count, 1);
    to = repmat([x(:), y(:), z(:)], numel(s.ElementX), 1);
    layers = zeros(size(to, 1), 1);
    for k = 1:numel(medium.faces)
        layers = layers + (to(:, 3) > medium.faces{k}(to(:, 1), to(:, 2)) + 1e-8);
    end
    [times, inBone, directions] = deal(0 * layers, 0 * layers, 0 * to);
    for layer = unique(layers)'
        own = layers == layer;
        crossings = quickest(medium, from(own, :), to(own, :), layer);
        [times(own), legs, inBone(own)] = along(medium, from(own, :), to(own, :), crossings);
        directions(own, :) = legs{1 + (lens > 0 && layer > 0)};
        if isfield(s, 'FaceDelay') && layer == numel(medium.faces)
            times(own) = times(own) + s.FaceDelay(crossings(:, end - 1), crossings(:, end));
        end
    end
    normals = repelem(oracle.field(s, 'Normals', repmat([0, 0, 1], numel(s.ElementX), 1)), count, 1);
    times = reshape(times, count, []);
    angles = reshape(acos(min(sum(directions .* normals, 2), 1)), count, []);
    weights = oracle.weigh(s, angles, reshape(inBone, count, []));
    leans = reshape(directions(:, 1:2) .* (skin / medium.speeds(1)).^(layers == 0), count, [], 2);
end

function [time, legs, inBone] = along(medium, from, to, crossings)
    % The time through some crossings, [x y] for each face, with each leg's direction and the flatter angle in the bone.
    count = size(crossings, 2) / 2;
    [time, inBone, legs] = deal(0, zeros(size(from, 1), 1), cell(1, count + 1));
    for k = 1:count + 1
        next = to;
        if k <= count
            next = [crossings(:, 2 * k - [1, 0]), medium.faces{k}(crossings(:, 2 * k - 1), crossings(:, 2 * k))];
        end
        distance = sqrt(sum((next - from).^2, 2));
        [legs{k}, speed] = deal((next - from) ./ distance, medium.speeds(k));
        if k == medium.bone && (nargout > 1 || medium.along ~= speed)
            c = cosine(medium.faces{k - 1}, from, legs{k});
            speed = medium.along - (medium.along - speed) * (medium.shape * (1 - c.^2) .* c.^2 + c.^4);
            if k <= count
                c = min(c, cosine(medium.faces{k}, next, legs{k}));
            end
            inBone = acos(min(abs(c), 1));
        end
        [time, from] = deal(time + distance ./ speed, next);
    end
end

function c = cosine(face, at, direction)
    slope = @(dx, dy) (face(at(:, 1) + dx, at(:, 2) + dy) - face(at(:, 1) - dx, at(:, 2) - dy)) / 2e-6;
    normal = [-slope(1e-6, 0), -slope(0, 1e-6), ones(size(at, 1), 1)];
    c = sum(normal .* direction, 2) ./ sqrt(sum(normal.^2, 2));
end

function crossings = quickest(medium, from, to, count)
    % Newton's method from the straight line, on the rays that still move.
    crossings = zeros(size(from, 1), 2 * count);
    for k = 1:count
        share = (medium.faces{k}(to(:, 1), to(:, 2)) - from(:, 3)) ./ (to(:, 3) - from(:, 3));
        crossings(:, 2 * k - [1, 0]) = from(:, 1:2) + share .* (to(:, 1:2) - from(:, 1:2));
    end
    [moving, nudges] = deal(find(ones(size(from, 1), count > 0)), 2e-7 * full(eye(2 * count)));
    for round = 1:60
        if isempty(moving)
            return
        end
        time = @(steps) along(medium, from(moving, :), to(moving, :), crossings(moving, :) + steps);
        [here, n] = deal(time(0), 2 * count);
        [ahead, slope, bend] = deal(zeros(numel(moving), n), zeros(numel(moving), n), zeros(numel(moving), n, n));
        for i = 1:n
            [ahead(:, i), behind] = deal(time(nudges(i, :)), time(-nudges(i, :)));
            [slope(:, i), bend(:, i, i)] = deal((ahead(:, i) - behind) / 2, ahead(:, i) + behind - 2 * here);
            for j = 1:i - 1
                bend(:, i, j) = time(nudges(i, :) + nudges(j, :)) - ahead(:, i) - ahead(:, j) + here;
                bend(:, j, i) = bend(:, i, j);
            end
        end
        steps = -nudges(1) * solved(bend, slope);
        for halving = 1:30
            worse = ~(time(steps) <= here * (1 + 1e-14));
            if ~any(worse)
                break
            end
            steps(worse, :) = steps(worse, :) / 3;
        end
        crossings(moving, :) = crossings(moving, :) + steps;
        moving = moving(max(abs(steps), [], 2) > 1e-8);
    end
    assert(isempty(moving), 'The oracle''s rays have not settled.');
end

function x = solved(a, x)
    % One small system in each row. A pivot is taken as positive, so that the step goes downhill.
    for i = 1:size(x, 2)
        a(:, i, i) = abs(a(:, i, i));
        for j = setdiff(1:size(x, 2), i)
            factor = a(:, j, i) ./ a(:, i, i);
            [a(:, j, :), x(:, j)] = deal(a(:, j, :) - factor .* a(:, i, :), x(:, j) - factor .* x(:, i));
        end
    end
    x = x ./ a(:, 1:size(x, 2) + 1:end);
end
