function [loss, contrast, order, id, what] = examineOrder(seed)
    % EXAMINEORDER  Power Doppler with every default, of three vessels in a head whose motion is drawn from a seed.
    %   contrast is the dB of the vessels over the tissue or the bone, whichever is brighter. loss is how much higher
    %   the best fixed order of 'svd' makes that. id is the call's warning, and what describes the scene.

    draws = support.uniform([1, 12], 100 + seed);
    among = @(k, values) values(ceil(draws(k) * numel(values)));
    [frames, rate, speed] = deal(among(1, [32, 64, 128, 200]), among(2, [200, 500, 1000]), among(3, [0.02, 0.05, 0.1]));
    [swing, strength] = deal(among(4, [0, 0.02, 0.05, 0.15, 0.3]) * 1e-3, among(5, [0.01, 0.03, 0.1]));
    beat = sin(2 * pi * (1.2 * (0:frames - 1)' / rate + draws(6)));
    motion = swing * (beat - beat(1)) * [draws(7) - 0.5, 1, 20 * (draws(8) - 0.5)];
    part = among(9, {'Motion', 'Motion', 'BrainMotion'});
    what = sprintf('%3d frames at %4d Hz, blood of %4.2f at %4.2f m/s, %11s of %4.2f mm', frames, rate, strength, ...
                   speed, part{1}, 1e3 * swing);
    middles = [-2.5, 12; 0, 16; 2.5, 13] * 1e-3;
    slants = (draws(10:12)' - 0.5) * 1.6;
    paths = arrayfun(@(k) {middles(k, :) + [-2e-3; 2e-3] * [sin(slants(k)), cos(slants(k))]}, 1:3);
    vessels = struct('Path', paths, 'Radius', 0.25e-3, 'Speed', {speed, -speed, 0.7 * speed}, 'Strength', strength);
    [iq, imager] = support.movingHead('Vessels', vessels, 'FrameRate', rate, part{1}, motion);

    [x, z] = deal((-20:20) * 0.25e-3, (8:80)' * 0.25e-3);
    imager.set('MediumX', x, 'MediumZ', z, 'OutputType', 'power');
    [id, ~, power, info] = support.warned(@() imager.reconstruct(iq));
    away = Inf;
    for k = 1:3
        along = min(max((x - middles(k, 1)) * sin(slants(k)) + (z - middles(k, 2)) * cos(slants(k)), -2e-3), 2e-3);
        away = min(away, hypot(x - middles(k, 1) - along * sin(slants(k)), z - middles(k, 2) - along * cos(slants(k))));
    end
    measure = @(p) 10 * log10(double(mean(p(away < 0.25e-3)) / ...
                                     max(mean(p(away > 1.5e-3 & z > 9e-3)), mean(mean(p(z < 7.5e-3, :))))));
    [contrast, order, loss] = deal(measure(power), info.ClutterOrder, 0);
    for fixed = unique(max([1:4, 6, 9, 13, order + [-1, 1]], 1))
        imager.set('ClutterFilter', 'svd', 'ClutterOrder', fixed);
        [~, ~, power] = support.warned(@() imager.reconstruct(iq));
        loss = max(loss, measure(power) - contrast);
    end
end
