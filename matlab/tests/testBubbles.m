function tests = testBubbles()
    % TESTBUBBLES  Localization microscopy: tui.localize, tui.track and tui.vesselMap.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [frames, x, z, truth] = bubbles(widths, count)
    % A plain aperture's spots, of height 1 and so many wavelengths wide in x and z. Neighbours are from three to four
    % widths apart. A wavelength is 1 mm.
    [x, z] = deal((1:64) * 0.5e-3, 20e-3 + (1:48) * 0.5e-3);
    widths = widths * 1e-3;
    [across, down] = meshgrid(x(6):4 * widths(1):x(end - 5) - widths(1), z(6):4 * max(widths):z(end - 5) - widths(1));
    places = [across(:), down(:)] + max(widths(1), 0.5e-3) * support.uniform([numel(across), 2, count], 3);
    frames = zeros(numel(z), numel(x), count);
    for k = 1:count
        [dx, dz] = deal(x - places(:, 1, k), z - places(:, 2, k));
        lobes = pi * 1.207 * dx / widths(1) + eps;
        frames(:, :, k) = (2.^(-(2 * dz / widths(2)).^2) .* exp(4i * pi * dz / 1e-3)).' * (sin(lobes) ./ lobes);
    end
    truth = struct('Position', reshape(permute(places, [1, 3, 2]), [], 2), ...
                   'Frame', reshape(repmat(1:count, numel(across), 1), [], 1));
end

function [figures, matched] = score(found, truth, wavelength)
    % The share that is found, the share that is false, and the rms error in wavelengths.
    apart = @(axis) found.Position(:, axis) - truth.Position(:, axis)';
    distances = hypot(apart(1), apart(2)) / wavelength + 1e3 * (found.Frame ~= truth.Frame');
    [errors, matched] = min(distances, [], 1);
    matched = matched(errors < 0.5);
    figures = [mean(errors < 0.5), 1 - numel(matched) / numel(found.Frame), sqrt(mean(errors(errors < 0.5).^2))];
end

function share = central(places, pixel)
    % The share of the places that lie in the middle half of their pixel, along each axis.
    share = mean(abs(places / pixel - round(places / pixel)) < 0.25, 1);
end

function testSpotsInNoise(testCase)
    for widths = [1, 0.7; 1.5, 1; 2, 0.8]'
        [frames, x, z, truth] = bubbles(widths', 60);
        for decibels = [10, 20, 30]
            found = tui.localize(frames + 10^(-decibels / 20) * support.hiss(size(frames), 5), x, z);
            [figures, matched] = score(found, truth, 1e-3);
            support.record(sprintf('spots of %s at %d dB: found, false, error', mat2str(widths'), decibels), figures);
        end
        gathered = central(found.Position(matched, :), 0.5e-3) - central(truth.Position, 0.5e-3);
        support.record('  excess in the middle of the pixels', gathered);
        verifyLessThan(testCase, [1 - figures(1), figures(2:3), gathered, -gathered], ...
                       [0.05, 0.02, 0.05, 0.05, 0.05, 0.1, 0.1]);
        verifyEqual(testCase, [median(found.Amplitude), median(found.Width, 1) ./ widths' * 1e3], [1, 1, 1], ...
                    'AbsTol', 0.15);
    end
end

function testBubblesUnderASkull(testCase)
    % Here the beamformer makes the spots, and shapes the noise.
    [probe, wavelength, count] = deal(tui.probe('P4-1'), 1540 / 2.5e6, 40);
    [across, down] = meshgrid([-5, -0.5, 4] * 1e-3, [24, 28.5] * 1e-3);
    places = [across(:), down(:)] + wavelength * support.uniform([6, 2, count], 4);
    truth = struct('Position', reshape(permute(places, [1, 3, 2]), [], 2), 'Frame', repelem(1:count, 6)');
    [rf, Setup, Surfaces] = tui.simulate(probe, places, 'SkullDepth', 6e-3, 'SkullEcho', [0, 0], 'StartTime', 24e-6, ...
                                         'TransmitDelays', tui.planeWaves(probe, [-4, 0, 4] * pi / 180));
    [x, z] = deal((-26:26) * wavelength / 2, (70:102) * wavelength / 2);
    imager = tui.Imager(probe, x, z, Setup, 'Surfaces', Surfaces, 'OutputType', 'complex', ...
                        'Backend', support.backend());
    [frames, hiss] = deal(imager.reconstruct(rf), imager.reconstruct(support.noise(size(rf), 6)));
    clean = tui.localize(frames + 1e-3 * max(abs(frames(:))) * support.hiss(size(frames), 1), x, z);
    [~, matched] = score(clean, truth, wavelength);
    hiss = hiss * median(clean.Amplitude(matched)) / sqrt(mean(abs(hiss(:)).^2));
    for decibels = [10, 20, 30]
        found = tui.localize(frames + 10^(-decibels / 20) * hiss, x, z);
        [figures, matched] = score(found, truth, wavelength);
        support.record(sprintf('bubbles under a skull at %d dB: found, false, error', decibels), figures);
    end
    gathered = central(found.Position(matched, :), wavelength / 2) - central(truth.Position, wavelength / 2);
    support.record('  excess in the middle, and widths', [gathered, median(found.Width, 1) / wavelength]);
    verifyLessThan(testCase, [1 - figures(1), figures(2:3), abs(gathered)], [0.05, 0.02, 0.05, 0.08, 0.08]);
end

function testTheThresholdFollowsTheNoiseWithDepth(testCase)
    [frames, x, z, truth] = bubbles([1.5, 1], 20);
    [hiss, gain] = deal(0.05 * support.hiss(size(frames), 5), 10.^(linspace(0, 1, numel(z))'));
    figures = score(tui.localize((frames + hiss) .* gain, x, z), truth, 1e-3);
    verifyLessThan(testCase, [1 - figures(1), figures(2)], [0.02, 0.02]);
    counts = cellfun(@(more) numel(getfield(tui.localize(hiss, x, z, more{:}), 'Frame')), {{}, {'Threshold', 6}});
    verifyLessThan(testCase, [counts(1), 100], [2, counts(2)]);
    verifyEqual(testCase, size(getfield(tui.localize(0 * hiss, x, z), 'Position')), [0, 2]);
end

function testAnyClassAndAnyMeshGiveTheSamePlaces(testCase)
    [frames, x, z] = bubbles([1.5, 1], 1);
    frames = frames + 0.01 * support.hiss(size(frames), 5);
    placesOf = @(varargin) sortrows(round(1e9 * getfield(tui.localize(varargin{:}), 'Position')), [2, 1]);
    expected = placesOf(frames, x, z);
    [X, Z] = meshgrid(x, z);
    [~, order] = sort(support.noise([numel(X), 1], 2));
    order = reshape(order, size(X));
    for same = {{single(frames) * 1e-20, x, z}, {int32(1e8 * abs(frames)), x', z'}, {frames, X, Z}, ...
                {frames(order), X(order), Z(order)}}
        verifyEqual(testCase, placesOf(same{1}{:}), expected, 'AbsTol', 2);
    end
    [X, Z] = tui.sector((60:90) * 0.5e-3, (-30:30) * 0.012);
    spot = exp(-((X - 7.1e-3).^2 + (Z - 36.3e-3).^2) / 1e-6) + 1e-3 * support.hiss(size(X), 5);
    verifyEqual(testCase, placesOf(spot, X, Z), [7.1e6, 36.3e6], 'AbsTol', 5e3);
end

function testALongRecordingKeepsItsFramesNumbers(testCase)
    [frames, x, z] = bubbles([1.5, 1], 1);
    frames = repmat(single(frames + 0.01 * support.hiss(size(frames), 5)), 1, 1, 1400);
    found = tui.localize(frames, x, z);
    verifyEqual(testCase, found.Frame, repelem(1:1400, nnz(found.Frame == 1))');
    frames(1, 1, 1399) = NaN;
    support.refuses(testCase, @() tui.localize(frames, x, z), 'TUI:value', 'Frame 1399');
end

function testCoarsePixelsWarn(testCase)
    [frames, x, z] = bubbles([1.5, 0.7], 4);
    frames = frames + 0.01 * support.hiss(size(frames), 5);
    verifyEqual(testCase, support.warned(@() tui.localize(frames(1:2:end, :, :), x, z(1:2:end))), 'TUI:coarsePixels');
end

function [found, owner] = moving(starts, steps, count)
    % Bubbles on straight lines, in mm, with 5 um of jitter.
    [owner, frame] = ndgrid(1:size(starts, 1), 1:count);
    places = starts(owner(:), :) + steps(owner(:), :) .* frame(:) + 5e-6 * support.noise([numel(owner), 2], 8);
    [found, owner] = deal(struct('Position', places * 1e-3, 'Frame', frame(:)), owner(:));
end

function testTracksCrossAndBridgeGaps(testCase)
    steps = [0.1, 0.05; -0.1, 0.05; 0, -0.03; 0, 0];
    [found, owner] = moving([-2, 20; 2, 20; 4, 24; -5, 25], steps, 40);
    % The first two meet in frame 20, where one is lost. The rows may come in any order.
    kept = flipud(find(~(owner == 1 & found.Frame == 20) & ~(owner == 3 & ismember(found.Frame, [9, 10]))));
    [found, owner] = deal(struct('Position', found.Position(kept, :), 'Frame', found.Frame(kept)), owner(kept));
    tracks = tui.track(found, 500);
    verifyEqual(testCase, size(tracks), [4, 1]);
    for track = tracks'
        own = owner(track.Index(1));
        verifyEqual(testCase, track.Frame, found.Frame(track.Index));
        verifyLessThan(testCase, [nnz(owner(track.Index) ~= own), 37], [2, numel(track.Frame)]);
        verifyLessThan(testCase, abs(track.Velocity - 0.5 * steps(own, :)), 0.004);
    end
    verifyEqual(testCase, numel(tui.track(found, 500, 'MaxGap', 1)), 5);
    verifyEqual(testCase, numel(tui.track(found, 500, 'MaxSpeed', 0.03)), 2);
    [id, ~, tracks] = support.warned(@() tui.track(found, 500, 'MinLength', 41));
    verifyEqual(testCase, {id, numel(tracks)}, {'TUI:fewTracks', 0});
end

function testACrowdIsAssignedAsAWhole(testCase)
    % In this file each bubble lands nearer the last place of the one ahead than its own.
    [found, owner] = moving([(1:12)' * 0.5, 20 + zeros(12, 1)], repmat([0.3, 0], 12, 1), 10);
    tracks = tui.track(found, 100, 'MaxSpeed', 0.04);
    verifyEqual(testCase, [numel(tracks), max(arrayfun(@(track) std(owner(track.Index)), tracks))], [12, 0]);
end

function testAMapCountsEachTrackOnceInEveryPixelThatItCrosses(testCase)
    line = @(from, to, velocity) struct('Position', (from + (to - from) .* [0; 0.01; 0.02; 1]) * 1e-3, ...
                                        'Velocity', repmat(velocity, 4, 1));
    tracks = [line([-3, 2], [9, 2], [0.03, 0]), line([2, 4.2], [2, 0.9], [0, -0.01]), line([20, 1], [30, 1], [1, 0])];
    [density, speed, velocity] = tui.vesselMap(tracks, [1, 2, 3, 6] * 1e-3, (1:5) * 1e-3);
    [first, second] = deal(double((1:5)' == 2) * ones(1, 4), double((1:5)' < 5) * [0, 1, 0, 0]);
    verifyEqual(testCase, density, first + second);
    verifyEqual(testCase, [speed, velocity], [0.03 * first + 0.01 * second, -0.01 * second] ./ ...
                max([density, density], 1), 'AbsTol', 1e-12);
    none = tui.track(tui.localize(zeros(4), (1:4) * 1e-3, (1:4) * 1e-3), 100);
    verifyEqual(testCase, tui.vesselMap(none, (1:3) * 1e-3, (1:2) * 1e-3), zeros(2, 3));
end

function testWhatIsRefused(testCase)
    [frames, x, z, found] = bubbles([1.5, 1], 2);
    refuse = @(varargin) support.refuses(testCase, varargin{:});
    refuse(@() tui.localize(frames, z, x), 'TUI:size');
    refuse(@() tui.localize(frames, 1e3 * x, 1e3 * z), 'TUI:value', 'metres');
    refuse(@() tui.localize({frames}, x, z), 'TUI:class', 'frames');
    refuse(@() tui.localize(frames(1:2, :, :), x, z(1:2)), 'TUI:size', '3 rows');
    refuse(@() tui.localize(cat(3, frames, NaN(48, 64)), x, z), 'TUI:value', 'Frame 3');
    refuse(@() tui.localize(frames, x, z, 'Threshold', -3), 'TUI:value', 'Threshold');
    refuse(@() tui.localize(abs(support.hiss([600, 600], 1)), (1:600) * 1e-4, (1:600) * 1e-4, 'Threshold', 0), ...
           'TUI:tooLarge', 'Threshold');
    refuse(@() tui.track(found.Position, 100), 'TUI:class', 'tui.localize');
    refuse(@() tui.track(found, 0), 'TUI:value', 'frameRate');
    refuse(@() tui.track(setfield(found, 'Frame', found.Frame + 0.5), 100), 'TUI:value', 'whole');
    refuse(@() tui.track(setfield(found, 'Frame', 1:3), 100), 'TUI:size', 'Frame');
    refuse(@() tui.track(found, 100, 'MaxSpeed', 80), 'TUI:value', 'mm/s');
    crowd = struct('Position', 1e-3 * support.uniform([2200, 2], 1), 'Frame', repelem(1:2, 1100));
    refuse(@() tui.track(crowd, 100, 'MaxSpeed', 1), 'TUI:tooLarge', 'MaxSpeed');
    refuse(@() tui.vesselMap(found, x, z), 'TUI:class', 'tui.track');
    refuse(@() tui.vesselMap(struct('Position', [0, 0], 'Velocity', [0, 0]), fliplr(x), z), 'TUI:value', 'increasing');
end

function values = spot(X, Y, Z, place, widths, slant)
    % A Gaussian with a carrier, so many wavelengths of 1 mm wide. Its thin axis leans from z to x and y by SLANT.
    turn = expm([0, 0, slant(1); 0, 0, slant(2); -slant, 0]);
    apart = ([X(:), Y(:), Z(:)] - place) * turn / 1e-3;
    values = reshape(2.^(-4 * sum((apart ./ widths).^2, 2)) .* exp(4i * pi * apart(:, 3)), size(X));
end

function [frames, x, y, z, truth] = volumes(widths, slant, count)
    % Four bubbles in each, on voxels of half a wavelength.
    [x, y, z] = deal((1:36) * 0.5e-3, (-15:14) * 0.5e-3, 20e-3 + (1:20) * 0.5e-3);
    [Z, X, Y] = ndgrid(z, x, y);
    places = 1e-3 * (repmat([4, -4, 23; 13, -4, 27; 4, 3, 27; 13, 3, 23], count, 1) + ...
                     support.uniform([4 * count, 3], 7));
    truth = struct('Position', places, 'Frame', repelem(1:count, 4)');
    frames = zeros([size(X), count]);
    for k = 1:4 * count
        frames(:, :, :, ceil(k / 4)) = frames(:, :, :, ceil(k / 4)) + spot(X, Y, Z, places(k, :), widths, slant);
    end
end

function errors = missesOf(found, truth)
    % From each true bubble to the nearest that was found in its frame, in voxels.
    apart = permute(found.Position, [1, 3, 2]) - permute(truth.Position, [3, 1, 2]);
    [~, nearest] = min(sum(apart.^2, 3) + (found.Frame ~= truth.Frame'), [], 1);
    errors = (found.Position(nearest, :) - truth.Position) / 0.5e-3;
end

function testSpotsInAVolume(testCase)
    for scene = {[3.5, 2.5, 0.9], [0.3, -0.25]; [2.5, 3.2, 0.8], [0, 0]}'
        [frames, x, y, z, truth] = volumes(scene{:}, 8);
        hiss = support.hiss(size(frames), 5);
        for level = [17, 0.15; 30, 0.03]'
            found = tui.localize(frames + 10^(-level(1) / 20) * hiss, x, z, 'MediumY', y);
            errors = sqrt(mean(missesOf(found, truth).^2, 1));
            support.record(sprintf('spots of %s at %d dB: errors in voxels', mat2str(scene{1}), level(1)), errors);
            verifyEqual(testCase, found.Frame, truth.Frame);
            verifyLessThan(testCase, errors, level(2));
        end
    end
    verifyEqual(testCase, [median(found.Amplitude), median(found.Width, 1) * 1e3], [1, scene{1}], 'AbsTol', 0.03);
end

function testNoiseAndSideLobesInAVolumeAreNoBubbles(testCase)
    [x, y, z] = deal((1:40) * 0.5e-3, (1:36) * 0.5e-3, (1:64) * 0.5e-3);
    hiss = support.hiss([64, 40, 36, 4], 9) .* 10.^linspace(0, 1, 64)';
    countOf = @(frames, varargin) numel(getfield(tui.localize(frames, x, z, 'Y', y, varargin{:}), 'Frame'));
    verifyEqual(testCase, [countOf(hiss), countOf(real(hiss)), countOf(0 * hiss)], [0, 0, 0]);
    verifyLessThan(testCase, 50, countOf(hiss, 'Threshold', 8));
    [Z, X, Y] = ndgrid(z, x, y);
    lobes = @(apart) sin(apart / 0.7e-3) ./ (apart / 0.7e-3);
    frame = lobes(X - 9.1e-3) .* lobes(Y - 8.3e-3) .* exp(-((Z - 15.2e-3) / 0.6e-3).^2) + 1e-3 * hiss(:, :, :, 1);
    verifyEqual(testCase, getfield(tui.localize(frame, x, z, 'Y', y), 'Position'), [9.1, 8.3, 15.2] * 1e-3, ...
                'AbsTol', 2e-5);
end

function testListsMeshesAndSlicesOfAVolume(testCase)
    [frames, x, y, z] = volumes([2.5, 2, 1], [0, 0], 2);
    frames = frames + 0.01 * support.hiss(size(frames), 5);
    expected = tui.localize(frames, x, z, 'MediumY', y);
    [Z, X, Y] = ndgrid(z, x, y);
    verifyEqual(testCase, tui.localize(frames, X, Z, 'MediumY', Y), expected);
    [~, order] = sort(support.noise([numel(X), 1], 2));
    listed = reshape(frames, [], 1, 2);
    verifyEqual(testCase, tui.localize(listed(order, :, :), X(order), Z(order), 'Y', Y(order)), expected);

    % A pyramid, and one leaning sheet of it.
    [X, Y] = deal(X .* Z / 25e-3, Y .* Z / 25e-3);
    place = [X(10, 15, 22) + 0.2e-3, Y(10, 15, 22), Z(10, 15, 22)];
    frame = spot(X, Y, Z, place, [2, 2, 1], [0, 0]) + 1e-3 * support.hiss(size(X), 5);
    for slices = {1:30, 22}
        cut = @(values) values(:, :, slices{1});
        found = tui.localize(cut(frame), cut(X), cut(Z), 'MediumY', cut(Y));
        verifyEqual(testCase, found.Position, place, 'AbsTol', 1e-5);
    end

    plane = tui.localize(squeeze(frames(:, :, 9, :)), x, z);
    slice = tui.localize(frames(:, :, 9, :), x, z, 'MediumY', y(9));
    verifyEqual(testCase, [slice.Position, slice.Width], [plane.Position(:, 1), y(9) * ones(4, 1), ...
                                                          plane.Position(:, 2), plane.Width(:, 1), NaN(4, 1), ...
                                                          plane.Width(:, 2)]);
    plane = tui.localize(squeeze(frames(:, 9, :, :)), y, z);
    slice = tui.localize(frames(:, 9, :, :), x(9), z, 'MediumY', y);
    verifyEqual(testCase, slice.Position, [x(9) * ones(4, 1), plane.Position]);
    tracks = tui.track(slice, 100, 'MinLength', 2, 'MaxSpeed', 0.2);
    verifyEqual(testCase, size(tui.vesselMap(tracks, x(9), z, 'Y', y)), [20, 1, 30]);
    [id, ~, found] = support.warned(@() tui.localize(repmat(frames(:, :, 1:6:end, :), 1, 1, 1, 3), x, z, ...
                                                     'Y', y(1:6:end)));
    verifyEqual(testCase, {id, size(found.Position, 2)}, {'TUI:coarsePixels', 3});
end

function testBubblesAreFollowedThroughAVolume(testCase)
    % Seen along y, these two are one.
    [x, y, z] = deal((1:16) * 0.5e-3, (1:32) * 0.5e-3, 20e-3 + (1:14) * 0.5e-3);
    [Z, X, Y] = ndgrid(z, x, y);
    [starts, velocities] = deal([3, 3, 22.5; 3, 13, 22.5] * 1e-3, [0.04, 0.03, 0.05; 0.04, -0.02, 0.05]);
    frames = 0.03 * support.hiss([size(X), 20], 3);
    for k = 1:20
        at = @(bubble) spot(X, Y, Z, starts(bubble, :) + velocities(bubble, :) * k / 500, [2.5, 2.5, 1], [0, 0]);
        frames(:, :, :, k) = frames(:, :, :, k) + at(1) + at(2);
    end
    tracks = tui.track(tui.localize(frames, x, z, 'MediumY', y), 500);
    verifyEqual(testCase, size(tracks), [2, 1]);
    for track = tracks'
        own = 1 + (track.Position(1, 2) > 8e-3);
        verifyEqual(testCase, track.Position, starts(own, :) + velocities(own, :) .* (1:20)' / 500, 'AbsTol', 3e-5);
        verifyEqual(testCase, mean(track.Velocity, 1), velocities(own, :), 'AbsTol', 0.002);
    end
end

function testAMapOfAVolume(testCase)
    line = @(from, to, velocity) struct('Position', [from; to] * 1e-3, 'Velocity', [velocity; velocity]);
    tracks = [line([2, -9, 4], [2, 9, 4], [0, 0.03, 0]), line([1, -1, 3], [3, 1, 5], [0.02, 0.01, -0.02])];
    [density, speed, velocity] = tui.vesselMap(tracks, (1:4) * 1e-3, (1:5) * 1e-3, 'MediumY', (-1:1) * 1e-3);
    [first, second] = deal(zeros(5, 4, 3));
    first(4, 2, :) = 1;
    second(sub2ind([5, 4, 3], 3:5, 1:3, 1:3)) = 1;
    verifyEqual(testCase, density, first + second);
    verifyEqual(testCase, [speed, velocity], [0.03 * (density > 0), -0.02 * second ./ max(density, 1)], ...
                'AbsTol', 1e-12);
    axis = (1:3) * 1e-3;
    none = tui.track(tui.localize(zeros(3, 3, 3), axis, axis, 'Y', axis), 100);
    verifyEqual(testCase, tui.vesselMap(none, axis, axis(1:2), 'Y', axis), zeros(2, 3, 3));
end

function testWhatIsRefusedOfVolumes(testCase)
    [frames, x, y, z] = deal(support.hiss([5, 4, 6, 2], 1), (1:4) * 1e-3, (1:6) * 1e-3, (1:5) * 1e-3);
    [Z, X, Y] = ndgrid(z, x, y);
    refuse = @(varargin) support.refuses(testCase, varargin{:});
    refuse(@() tui.localize(frames, x, z), 'TUI:size', 'MediumY');
    refuse(@() TUI_Main('localize', frames, [], 0), 'TUI:size', 'MediumY');
    refuse(@() tui.localize(frames, y, z, 'MediumY', x), 'TUI:size', '5x6x4');
    refuse(@() tui.localize(frames, x, z, 'MediumY', 0), 'TUI:size', 'one slice');
    refuse(@() tui.localize(frames, X, Z, 'MediumY', y), 'TUI:size', 'one size');
    refuse(@() tui.localize(frames, x, z, 'MediumY', 1e3 * y), 'TUI:value', 'MediumY', 'metres');
    refuse(@() tui.localize(frames, x, z, 'MediumY', -y), 'TUI:value', 'increasing');
    refuse(@() tui.localize(frames, x, z, 'MediumY', y, 'Y', y), 'TUI:value', 'Give one');
    refuse(@() tui.localize(frames(:, :, 1:2, :), x, z, 'MediumY', y(1:2)), 'TUI:size', '3 voxels');
    refuse(@() tui.localize(frames, X, Z, 'MediumY', 1e-2 * support.uniform(size(Y), 1)), 'TUI:value', 'scattered');
    refuse(@() tui.localize(cat(4, frames, NaN(5, 4, 6)), x, z, 'MediumY', y), 'TUI:value', 'Frame 3');
    refuse(@() tui.track(struct('Position', zeros(2, 4), 'Frame', 1:2), 100), 'TUI:size', '[x y z]');
    refuse(@() tui.track(struct('Position', [0, 0, 20], 'Frame', 1), 100), 'TUI:value', 'metres');
    [flat, solid] = deal(struct('Position', [0, 0], 'Velocity', [0, 0]), ...
                         struct('Position', [0, 0, 0], 'Velocity', [0, 0, 0]));
    refuse(@() tui.vesselMap(solid, x, z), 'TUI:size', 'projection');
    refuse(@() tui.vesselMap(flat, x, z, 'MediumY', y), 'TUI:size', 'Leave out');
    refuse(@() tui.vesselMap([flat, solid], x, z, 'MediumY', y), 'TUI:size', 'every track');
    refuse(@() tui.vesselMap(solid, x, z, 'MediumY', 1e-3), 'TUI:value', 'thickness');
    axis = (1:500) * 1e-5;
    refuse(@() tui.vesselMap(solid, axis, axis, 'MediumY', axis), 'TUI:tooLarge');
end
