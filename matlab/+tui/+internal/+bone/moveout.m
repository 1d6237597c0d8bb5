function fit = moveout(scene, solid, surfaces, speeds, reach)
    % MOVEOUT  The factor on the bone's SPEEDS at which the inner face's echo arrives as predicted, at every angle.
    %   SCENE is a TUI.INTERNAL.BONE.RECORDING, SURFACES were found at SPEEDS, and SOLID is an imager whose bone has no
    %   inner face. Each trial scales the thickness too, which keeps the echo's time straight down. It predicts the
    %   echo in every trace, gathers the traces by the place that they reflect from, and sums their phases there.
    %   The trials go to a factor of exp(REACH) each way.
    %
    %   FIT has the factor; quality, the agreement at it from 0 for chance to 1; spread, the relative standard error of
    %   the factor, from four stretches of the face; leverage, the fall in quality at 10% from it; and cramped,
    %   whether a matrix probe is so small that the waves from its edges pull the factor.

    [sites, faces, echoesOf] = sampled(scene, surfaces);
    solid.set('Surfaces', tui.internal.bone.outerFace(surfaces));
    predict = @(factor) echoes(echoesOf, solid, factor * speeds, [sites, faces * [1 - factor; factor]]);

    % The same traces and places serve every trial, so that the peak is theirs and not their number's.
    [times, at, slowness] = predict(1);
    outer = echoes(echoesOf, solid, speeds, [sites, faces(:, 1)]);
    % Past 43 degrees in the bone the echo fades, and runs into the head wave.
    traces = find(~isnan(at) & slowness * speeds(end) < 0.68 & (times - outer) * scene.frequency > 1.2 & ...
                  scene.signal.heard);
    fit = struct('factor', NaN, 'quality', 0, 'spread', Inf, 'leverage', 0, ...
                 'cramped', ~isempty(scene.y) && isCramped(scene, faces, speeds));
    if numel(traces) < 30
        return
    end
    [~, ~, places] = unique(at(traces));
    counts = accumarray(places, 1);
    % A trial in a volume takes far more rays.
    trials = linspace(-reach, reach, 2 * ceil(reach / (0.05 + 0.05 * ~isempty(scene.y))) + 1);
    predicted = zeros(numel(trials), numel(traces));
    for k = 1:numel(trials)
        times = predict(exp(trials(k)));
        predicted(k, :) = times(traces);
    end

    % The times are smooth in the speed, and the agreement need not be.
    fine = -reach:0.005:reach;
    predicted = interp1(trials, predicted, fine, 'spline');
    sums = zeros(numel(counts), numel(fine));
    for k = 1:numel(fine)
        sums(:, k) = abs(accumarray(places, tui.internal.bone.phases(scene.signal, traces, predicted(k, :)', 0)));
    end
    chance = sum(min(counts, sqrt(counts)));
    quality = (sum(sums, 1) - chance) / max(sum(counts) - chance, 1);
    [best, fit.quality] = summit(fine, quality);
    fit.factor = exp(best);
    fit.leverage = fit.quality - max(interp1(fine, quality, best + [-0.1, 0.1]));
    stretch = ceil(4 * cumsum(counts) / sum(counts) - 1e-9);
    fit.spread = std(arrayfun(@(k) summit(fine, sum(sums(stretch == k, :), 1)), 1:4)) / 2;
end

function yes = isCramped(scene, faces, speeds)
    % In simulations the speed is within 3% if the array spans 1.3 Fresnel zones of the echo, and 12% off at 0.9.
    depths = median(faces, 1);
    reach = depths(1) - max(scene.z) + diff(depths) * speeds(end) / scene.skinSpeed;
    width = max(max(scene.x) - min(scene.x), max(scene.y) - min(scene.y));
    yes = width^2 < 1.3^2 * 2 * reach * scene.skinSpeed / scene.frequency;
end

function [place, height] = summit(axis, values)
    [height, k] = max(values);
    place = axis(k);
    if k > 1 && k < numel(axis)
        place = place + (axis(2) - axis(1)) / 2 * (values(k - 1) - values(k + 1)) / (values(k + (-1:1)) * [1; -2; 1]);
    end
end

function [sites, faces, echoesOf] = sampled(scene, surfaces)
    % Rows [x] or [x y] under which the inner face was seen, both faces' depths there, and what finds their echoes.
    wavelength = scene.skinSpeed / scene.frequency;
    if isempty(scene.y)
        seen = surfaces.X(surfaces.Measured(:, 2));
        sites = (min(seen):wavelength / 4:max(seen))';
        faces = interp1(surfaces.X, surfaces.Z, sites, 'spline');
        echoesOf = @(back, points) tui.internal.bone.lineEchoes(scene, back, points);
        return
    end
    whole = tui.internal.faceGrid('imager.calibrate', surfaces);
    measured = reshape(surfaces.Measured, size(whole.Z)) & ~any(isnan(whole.Z), 3);
    for k = 1:2
        whole.Z(:, :, k) = bridged(whole.Y, bridged(whole.X, whole.Z(:, :, k))')';
    end
    [x, rows] = across(scene.x, whole.X, wavelength);
    [y, columns] = across(scene.y, whole.Y, wavelength);
    % An echo at the grid's rim may come from beyond it.
    seen = false(numel(x), numel(y));
    seen(3:end - 2, 3:end - 2) = measured(rows(3:end - 2), columns(3:end - 2), 2);
    [x, y] = ndgrid(x, y);
    sites = [x(:), y(:)];
    faces = tui.internal.faceDepths(whole, sites);
    echoesOf = @(back, points) tui.internal.bone.sheetEchoes(scene, back, points, seen);
end

function depths = bridged(knots, depths)
    % Supplied faces may have gaps. Each column that has a depth at all is filled, and no echo is read there.
    for k = find(any(isnan(depths), 1) & ~all(isnan(depths), 1))
        known = ~isnan(depths(:, k));
        if nnz(known) == 1
            depths(:, k) = depths(known, k);
        else
            depths(:, k) = interp1(knots(known), depths(known, k), knots, 'linear', 'extrap');
        end
    end
end

function [places, nearest] = across(elements, knots, wavelength)
    % Places a wavelength apart, over the array and a little more, and the knot that is nearest to each.
    half = ceil((max(elements) - min(elements)) / 2 / wavelength) + 2;
    places = (min(elements) + max(elements)) / 2 + (-half:half) * wavelength;
    [~, nearest] = min(abs(knots - places), [], 1);
end

function [times, places, slowness] = echoes(echoesOf, solid, speeds, points)
    solid.set('BoneSoundSpeed', speeds);
    [times, places, slowness] = echoesOf(solid.travelTimes(points), points);
end
