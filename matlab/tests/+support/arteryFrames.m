function [frames, x, z] = arteryFrames(artery, isImaged, varargin)
    % ARTERYFRAMES  Filtered frames of 5 x 5 pixels about [0, 25 mm], at 2 MHz, of one of support.randomArtery's.
    %   They are drawn from speckle with a Gaussian spot, which is quick. If ISIMAGED, they come from tui.simulate and
    %   tui.Imager, with tissue, and every profile but a plug is a parabola. Further inputs name a clutter filter.

    [x, z] = deal((-2:2) * 0.3e-3, 25e-3 + (-2:2) * 0.3e-3);
    if nargin > 1 && isImaged
        frames = imaged(artery, x, z, varargin);
    else
        frames = drawn(artery, x, z);
    end
end

function frames = drawn(artery, x, z)
    [X, Z] = meshgrid(x, z - mean(z));
    [count, number] = deal(numel(artery.Speed), 4 * pi * 2e6 / 1540);
    % The spot is exp(-r' * form * r), along and across the vessel.
    turn = [sin(artery.Angle), cos(artery.Angle); cos(artery.Angle), -sin(artery.Angle)];
    form = turn * diag([1.2e-3^-2, (number * artery.Band / 2.355)^2 / 2]) * turn';
    places = [X(:), Z(:)] * turn';
    step = 0.04 / sqrt(form(1));
    tape = ifft(fft(hiss([2^16, 1], artery.Seed)) .* exp(-(pi / 0.04 * ifftshift(-2^15:2^15 - 1)' / 2^16).^2));
    [tape, travel, blood] = deal(single([tape; tape(1:1024)]), cumsum(artery.Speed) / artery.FrameRate, 0);
    for k = 1:24
        radius = (k - 0.5) / 24;
        across = places(:, 2) - artery.Radius * radius * (-1)^k;
        moved = travel * (1 - radius^artery.Exponent);
        index = 513 + round((places(:, 1) + across * form(2) / form(1)) / step) + ...
            mod(2731 * k - round(moved / step), 2^16);
        weights = exp(-across.^2 * det(form) / form(1) + 1i * number * Z(:));
        blood = blood + tape(index) .* (single(weights) * single(exp(-1i * number * cos(artery.Angle) * moved)));
    end
    % A beamformer's noise has the grain of its speckle, and so has tissue.
    steps = [X(:), Z(:)] * turn' * chol(form)';
    spots = exp(-(steps(:, 1) - steps(:, 1)').^2 - (steps(:, 2) - steps(:, 2)').^2 + 1i * number * Z(:));
    unit = @(values) values / sqrt(mean(abs(values(:)).^2));
    noise = artery.Noise * unit(spots * hiss([25, count], artery.Seed + 1));
    frames = spoilt(unit(double(blood)) + noise, noise, unit(spots * hiss([25, 1], artery.Seed + 2)), artery);
    isLost = ~any(frames, 1);
    hertz = min(0:2 * count - 1, 2 * count:-1:1) * artery.FrameRate / (2 * count);
    frames = ifft(fft([frames, fliplr(frames)], [], 2) .* (hertz >= artery.Cutoff), [], 2);
    frames = reshape(frames(:, 1:count) .* ~isLost, 5, 5, []);
end

function frames = imaged(artery, x, z, filter)
    rng(artery.Seed);
    probe = tui.probe(0.38e-3, 24, 2e6);
    profiles = {'parabolic', 'plug'};
    vessel = struct('Path', [0, 25e-3] + [-4e-3; 4e-3] * [sin(artery.Angle), cos(artery.Angle)], ...
                    'Radius', artery.Radius, 'Speed', artery.Speed, 'Profile', profiles{1 + isinf(artery.Exponent)});
    scene = {'TransmitDelays', zeros(1, 24), 'DemodulationFrequency', 2e6, 'PulseBandwidth', artery.Band, ...
             'Fs', 3e6, 'StartTime', 28e-6, 'NumberOfSamples', 30};
    [blood, Setup] = tui.simulate(probe, [], scene{:}, 'Vessels', vessel, 'FrameRate', artery.FrameRate);
    tissue = tui.simulate(probe, [0, 25e-3] + 6e-3 * (support.uniform([60, 2], artery.Seed) - 0.5), scene{:});
    unit = @(values) values / sqrt(mean(abs(values(:)).^2));
    % The sum over the elements gains about 10 dB on the noise.
    noise = 3 * artery.Noise * unit(single(hiss(size(blood), artery.Seed + 1)));
    flat = @(values) reshape(values, numel(tissue), []);
    iq = spoilt(flat(unit(blood) + noise), flat(noise), unit(tissue(:)), artery);
    iq = reshape(iq + 10 * unit(tissue(:)) .* any(iq, 1), size(blood));
    if isempty(filter) && artery.Cutoff > 0
        filter = {'ClutterFilter', 'highpass', 'ClutterCutoff', artery.Cutoff};
    end
    block = min(size(iq, 4), 2 * round(0.15 * artery.FrameRate));
    imager = tui.Imager(probe, x, z, Setup, 'OutputType', 'filtered', filter{:}, 'EnsembleLength', block, ...
                        'EnsembleStep', floor(block / 2));
    [~, ~, frames] = support.warned(@() imager.reconstruct(iq));
end

function values = spoilt(values, noise, tissue, artery)
    % VALUES has a column for each frame.
    time = (0:size(values, 2) - 1) / artery.FrameRate;
    for gap = artery.Gaps'
        [start, duration, kind] = gap{:};
        within = time >= start & time < start + duration;
        switch kind
            case 'zeros'
                values(:, within) = 0;
            case 'noise'
                values(:, within) = noise(:, within);
            case 'clutter'
                swing = sin(pi * (time(within) - start) / duration);
                values(:, within) = values(:, within) + 20 * tissue * (swing .* exp(300i * duration * swing));
            case 'drops'
                values(:, support.uniform(size(time), artery.Seed + 3) < duration / 3) = 0;
        end
    end
end

function values = hiss(dims, seed)
    values = complex(support.noise(dims, 2 * seed + 1000), support.noise(dims, 2 * seed + 1001));
end
