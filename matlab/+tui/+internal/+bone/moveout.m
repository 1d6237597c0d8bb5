function fit = moveout(scene, solid, surfaces, speeds, reach)
    % MOVEOUT  The factor on the bone's SPEEDS at which the inner face's echo arrives as predicted, at every angle.
    %   SCENE is a TUI.INTERNAL.BONE.RECORDING, SURFACES were found at SPEEDS, and SOLID is an imager whose bone has no
    %   inner face. Each trial scales the thickness too, which keeps the echo's time straight down. It predicts the
    %   echo in every trace, gathers the traces by the place that they reflect from, and sums their phases there.
    %   The trials go to a factor of exp(REACH) each way.
    %
    %   FIT has the factor; quality, the agreement at it from 0 for chance to 1; spread, the relative standard error of
    %   the factor, from four stretches of the face; and leverage, the fall in quality at 10% from it.

    [sites, faces, echoesOf] = sampled(scene, surfaces);
    solid.set('Surfaces', tui.internal.bone.outerFace(surfaces));
    predict = @(factor) echoes(echoesOf, solid, factor * speeds, [sites, faces * [1 - factor; factor]]);

    % The same traces and places serve every trial, so that the peak is theirs and not their number's.
    [times, at, slowness] = predict(1);
    outer = echoes(echoesOf, solid, speeds, [sites, faces(:, 1)]);
    % Past 43 degrees in the bone the echo fades, and runs into the head wave.
    traces = find(~isnan(at) & slowness * speeds(end) < 0.68 & (times - outer) * scene.frequency > 1.2 & ...
                  scene.signal.heard);
    fit = struct('factor', NaN, 'quality', 0, 'spread', Inf, 'leverage', 0);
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
    measured = surfaces.Measured(:, :, 2);
    around = @(seen) min(seen) - 2 * wavelength:wavelength:max(seen) + 2.5 * wavelength;
    [x, y] = ndgrid(around(surfaces.X(any(measured, 2))), around(surfaces.Y(any(measured, 1))));
    seen = interp2(surfaces.Y, surfaces.X, double(measured), y, x, 'nearest', 0) > 0;
    sites = [x(:), y(:)];
    faces = tui.internal.faceDepths(surfaces, sites);
    echoesOf = @(back, points) tui.internal.bone.sheetEchoes(scene, back, points, seen);
end

function [times, places, slowness] = echoes(echoesOf, solid, speeds, points)
    solid.set('BoneSoundSpeed', speeds);
    [times, places, slowness] = echoesOf(solid.travelTimes(points), points);
end
