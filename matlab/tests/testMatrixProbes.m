function tests = testMatrixProbes()
    % TESTMATRIXPROBES  tui.Imager and tui.simulate in a volume, with the imager's calibrate and check.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function place = peakOf(image, x, y, z)
    [~, at] = max(image(:));
    [k, i, j] = ind2sub(size(image), at);
    place = [x(i), y(j), z(k)];
end

function trace = pulse(Setup, samples, times)
    % The analytic pulse of tui.simulate, with a column for each of a row of times.
    lags = (0:samples - 1)' / Setup.SamplingFrequency - times;
    trace = exp(2i * pi * Setup.CenterFrequency * lags - (pi * 0.7 * Setup.CenterFrequency * lags).^2 / log(16));
end

function testTheImagerMakesVolumesSlicesAndLists(testCase)
    probe = tui.probe([0.3e-3, 0.4e-3], [5, 4], 3e6, 'LensThickness', 0.5e-3, 'LensSoundSpeed', 1000);
    [rf, Setup] = tui.simulate(probe, [0.5, -1, 6] * 1e-3, 'TransmitDelays', tui.planeWaves(probe, [0, 0; 0.1, -0.2]));
    [x, y, z] = deal((-1:2) * 0.5e-3, (-2:0) * 1e-3, (5:0.5:7) * 1e-3);
    Setup.Backend = support.backend();
    imager = tui.Imager(probe, x, z, Setup, 'MediumY', y);
    volume = imager.reconstruct(rf);
    verifyEqual(testCase, {imager.MediumY, size(volume), volume}, ...
                {y, [5, 4, 3], TUI_Main(1, imager.Setup, x, z, [], rf, [], [], probe.ElementX, probe.ElementZ)});
    verifyEqual(testCase, peakOf(volume, x, y, z), [0.5, -1, 6] * 1e-3, 'AbsTol', 1e-9);
    imager.set('MediumY', []);
    verifyLessThan(testCase, support.misfit(imager.reconstruct(rf), volume(:, :, 3)), 1e-3);
    [Z, X, Y] = ndgrid(z, x, y);
    imager.set('MediumX', X(:, :), 'MediumY', Y(:, :), 'MediumZ', Z(:, :));
    verifyLessThan(testCase, support.misfit(imager.reconstruct(rf), volume(:, :)), 1e-3);
end

function testTimesAndFociThroughASkullThatIsTurnedAboutZ(testCase)
    % A row of elements, its skull and its foci are all turned out of the plane y = 0.
    [row, turn, foci] = deal(tui.probe(1e-3, 6, 3e6), [0.6, 0.8], [2, 15; -3, 12] * 1e-3);
    [along, faces] = deal([-1; 1] * 20e-3, @(at) 4e-3 + 0.1 * at + cat(3, 0, 3e-3));
    plane = tui.Imager(row, 0, 0, 'BoneSoundSpeed', 3000);
    [expected, weights] = plane.travelTimes(foci, struct('X', along, 'Z', squeeze(faces(along))));
    turned = struct('ElementX', turn(1) * row.ElementX, 'ElementY', turn(2) * row.ElementX, ...
                    'ElementZ', row.ElementZ, 'CenterFrequency', 3e6);
    surfaces = struct('X', along, 'Y', along, 'Z', faces(turn(1) * along + turn(2) * along'));
    imager = tui.Imager(turned, 0, 0, 'BoneSoundSpeed', 3000);
    points = [foci(:, 1) * turn, foci(:, 2)];
    [times, heard] = imager.travelTimes(points, surfaces);
    verifyEqual(testCase, times, expected, 'AbsTol', 1e-9);
    verifyEqual(testCase, heard, weights, 'AbsTol', 1e-3);
    verifyEqual(testCase, tui.focusedWaves(imager, points, surfaces), max(expected, [], 2) - expected, 'AbsTol', 2e-9);
    support.refuses(testCase, @() imager.travelTimes(foci, surfaces), 'TUI:size', '[x y z]');
    support.refuses(testCase, @() plane.travelTimes(points), 'TUI:size', '[x z]');

    % With MediumY, one row has times off its plane.
    imager = tui.Imager(row, 0, 0, 'MediumY', 0, 'WaterSoundSpeed', 1000);
    verifyEqual(testCase, imager.travelTimes([0, 3, 4] * 1e-3), hypot(row.ElementX, 5e-3) / 1000, 'AbsTol', 1e-11);
end

function testAPointSpreadsInThreeDimensions(testCase)
    [probe, point] = deal(tui.probe(3e-3, [2, 3], 2e6), [1, -4, 8] * 1e-3);
    [iq, Setup] = tui.simulate(probe, [point, -3], 'WaterSoundSpeed', 1500, 'TransmitElement', 2, ...
                               'DemodulationFrequency', 0);
    lengths = sqrt(sum(([probe.ElementX; probe.ElementY; probe.ElementZ] - point').^2, 1));
    gains = 0.75e-3 ./ lengths .* (point(3) ./ lengths).^2;
    expected = -3 * gains(2) * gains .* pulse(Setup, size(iq, 1), (lengths(2) + lengths) / 1500);
    verifyLessThan(testCase, support.misfit(iq, expected), 5e-3);
end

function testAFlatFaceEchoesAsAMirror(testCase)
    [probe, tilt] = deal(tui.probe([1e-3, 1.5e-3], [4, 3], 3e6), [0.1, -0.15]);
    delays = [0, NaN(1, 11); 1e-7 * (1:12)];
    [iq, Setup] = tui.simulate(probe, [0, 0, 8e-3, 0], 'SkullDepth', 6e-3, 'SkullTilt', tilt, 'SkullRadius', Inf, ...
                               'SkullEcho', [0.5, 0], 'TransmitDelays', delays, 'DemodulationFrequency', 0);
    elements = [probe.ElementX; probe.ElementY; probe.ElementZ];
    normal = [-tan(tilt), 1]' / norm([tan(tilt), 1]);
    images = elements + 2 * normal * (6e-3 * normal(3) - normal' * elements);
    expected = zeros(size(iq));
    for t = 1:2
        for e = find(~isnan(delays(t, :)))
            [back, out] = deal(images(:, e) - elements, images - elements(:, e));
            lengths = sqrt(sum(back.^2, 1));
            gains = 0.5 * 1540 / 3e6 ./ lengths .* (back(3, :) .* out(3, :) ./ lengths.^2).^2;
            expected(:, :, t) = expected(:, :, t) + gains .* pulse(Setup, size(iq, 1), lengths / 1540 + delays(t, e));
        end
    end
    support.record('the echo of a tilted plane, misfit', support.misfit(iq, expected));
    verifyLessThan(testCase, support.misfit(iq, expected), 0.02);
end

function testSurfacesTheirDelayAndTheBonesLoss(testCase)
    probe = tui.probe(0.5e-3, [3, 2], 3e6);
    record = @(varargin) tui.simulate(probe, [1, 2, 12] * 1e-3, 'TransmitElement', 1, 'NumberOfSamples', 220, ...
                                      varargin{:});
    [rf, ~, truth] = record('SkullDepth', 3e-3, 'SkullTilt', 0.1, 'SkullRadius', [50e-3, Inf]);
    verifyLessThan(testCase, support.misfit(record('Surfaces', struct('X', truth.X, 'Z', ...
                                                                      squeeze(truth.Z(:, 1, :)))), rf), 1e-3);
    silent = {'Surfaces', truth, 'SkullEcho', [0, 0]};
    rf = record(silent{:});
    % 4 mm each way at 2500 dB/m is 20 dB.
    verifyLessThan(testCase, support.misfit(10 * record(silent{:}, 'BoneAttenuation', 2500), rf), 1e-5);
    % One sample each way.
    truth.Delay = ones(41) / 12e6;
    verifyLessThan(testCase, support.misfit(record(silent{:}, 'Surfaces', truth), circshift(rf, 2, 1)), 0.01);
end

function testASimulatedSkullIsFoundAndMeasured(testCase)
    support.fullSize(testCase);
    [probe, point] = deal(tui.probe(0.3e-3, [16, 16], 3e6), [1, -0.5, 13] * 1e-3);
    [a, b] = ndgrid([-0.12, 0, 0.12]);
    [rf, Setup, truth] = tui.simulate(probe, point, 'SkullDepth', 3e-3, 'SkullTilt', [0.03, -0.05], ...
                                      'SkullRadius', [100, 80] * 1e-3, 'BoneSoundSpeed', 2900, ...
                                      'TransmitDelays', tui.planeWaves(probe, [a(:), b(:)]));
    verifyEqual(testCase, interp2(truth.Y, truth.X, truth.Z(:, :, 2), 4e-3, 3e-3), ...
                (7 + 3 * tan(0.03) - 4 * tan(0.05) + 9 / 200 + 16 / 160) * 1e-3, 'AbsTol', 2e-6);
    near = (-5:5) * 0.1e-3;
    [x, y, z] = deal(point(1) + near, point(2) + near, point(3) + near);
    imager = tui.Imager(probe, x, z, Setup, 'MediumY', y, 'Backend', support.backend());
    [volume, info] = imager.reconstruct(rf);
    verifyEqual(testCase, info.Surfaces.Doubt, '');
    [X, Y] = ndgrid((-2:2) * 0.5e-3);
    errors = tui.internal.faceDepths(info.Surfaces, [X(:), Y(:)]) - tui.internal.faceDepths(truth, [X(:), Y(:)]);
    support.record('simulated faces in a volume, mm rms', 1e3 * sqrt(mean(errors.^2)));
    verifyLessThan(testCase, sqrt(mean(errors.^2)), 0.05e-3);
    verifyEqual(testCase, peakOf(volume, x, y, z), point, 'AbsTol', 0.11e-3);
    report = imager.calibrate(rf);
    support.record('simulated bone of 2900 m/s', report.BoneSoundSpeed);
    verifyEqual(testCase, report.BoneSoundSpeed, 2900, 'AbsTol', 0.03 * 2900);
end

function testWhatAMatrixProbeCannotMeasure(testCase)
    support.fullSize(testCase);
    probe = tui.probe(0.3e-3, [8, 8], 3e6);
    [a, b] = ndgrid([-0.06, 0, 0.06]);
    [rf, Setup] = tui.simulate(probe, [0, 0, 12e-3], 'SkullDepth', 4e-3, 'SkullTilt', [0.03, 0.05], ...
                               'TransmitDelays', tui.planeWaves(probe, [a(:), b(:)]));
    for row = {2, 'too small'; 1, 'head wave'}'
        imager = tui.Imager(probe, 0, 0, Setup, 'NumberOfSurfaces', row{1}, 'Backend', support.backend());
        [id, message, report] = support.warned(@() imager.calibrate(rf));
        verifyEqual(testCase, {id, report.BoneSoundSpeed, imager.Setup.BoneSoundSpeed}, {'TUI:boneSpeed', NaN, 3200});
        verifySubstring(testCase, message, row{2});
    end
end

function testAFullWaveSkullIsMeasuredAndChecked(testCase)
    support.fullSize(testCase);
    data = support.recording(testCase, 'volume_a');
    % A quarter of the elements, at random.
    [~, order] = sort(support.noise([1, 1024], 1));
    some = sort(order(1:256));
    probe = struct('ElementX', data.element_x(some), 'ElementY', data.element_y(some), 'ElementZ', zeros(1, 256));
    imager = tui.Imager(probe, 0, 0, 'Fs', data.fs, 'Fc', data.fc, 'StartTime', data.t0, ...
                        'TransmitDelays', data.tx_delays(:, some), 'WaterSoundSpeed', data.c_skin, ...
                        'BrainSoundSpeed', data.c_brain, 'Backend', support.backend());
    rf = data.rf(:, some, :);
    [id, ~, report] = support.warned(@() imager.calibrate(rf));
    support.record('volume_a from 256 elements: speed, quality', [report.BoneSoundSpeed, report.Quality]);
    verifyEqual(testCase, {id, report.Method, imager.Setup.BoneSoundSpeed}, {'', 'moveout', report.BoneSoundSpeed});
    verifyEqual(testCase, report.BoneSoundSpeed, data.c_bone, 'AbsTol', 0.015 * data.c_bone);
    [id, ~, verdict] = support.warned(@() imager.check(rf));
    verifyEqual(testCase, {id, verdict.Trusted}, {'', true});
    for row = {0.8, 'faster'; 1.25, 'slower'}'
        imager.set('BoneSoundSpeed', row{1} * data.c_bone);
        [id, message, verdict] = support.warned(@() imager.check(rf));
        verifyEqual(testCase, {id, verdict.Trusted}, {'TUI:untrusted', false});
        verifySubstring(testCase, message, row{2});
    end
    % A CT's faces, with a gap.
    faces = struct('X', data.truth.surface_x, 'Y', data.truth.surface_y, ...
                   'Z', cat(3, data.truth.outer_z, data.truth.inner_z));
    faces.Z(1:30, 1:35, 2) = NaN;
    imager.set('BoneSoundSpeed', data.c_bone, 'Surfaces', faces);
    [id, ~, verdict] = support.warned(@() imager.check(rf));
    verifyEqual(testCase, {id, verdict.Trusted}, {'', true});
end

function testOneRowIsCheckedInAVolume(testCase)
    support.fullSize(testCase);
    [s, data] = support.lifelike(testCase, 'skull_curved', -10:5:10);
    imager = support.imager(s, 'MediumY', [0, 1e-3], 'Surfaces', support.trueFaces(data));
    [id, ~, verdict] = support.warned(@() imager.check(s.RfData));
    verifyEqual(testCase, {id, verdict.Trusted}, {'', true});
end

function testOneRowIsSimulatedUnderASkullInAVolume(testCase)
    probe = tui.probe(0.3e-3, 16, 3e6);
    [rf, Setup, faces] = tui.simulate(probe, [0, 0, 12e-3], 'MediumY', 0, 'SkullDepth', 3e-3, 'SkullEcho', [0, 0]);
    z = (9:0.1:15) * 1e-3;
    imager = tui.Imager(probe, 0, z, Setup, 'Surfaces', faces, 'Backend', support.backend());
    [~, row] = max(imager.reconstruct(rf));
    verifyEqual(testCase, z(row), 12e-3, 'AbsTol', 0.05e-3);
end

function testBubblesFillTheirTubeAndEchoAsPoints(testCase)
    rng(1);
    probe = tui.probe(0.5e-3, [2, 2], 3e6);
    ends = [-2, -4, 8; 2, 4, 16] * 1e-3;
    vessel = struct('Path', ends, 'Radius', 0.4e-3, 'Speed', 0.1, 'Bubbles', 200, 'Strength', [1, 2]);
    % The record hears only the vessel's middle, away from its fading ends.
    scene = {'StartTime', 15e-6, 'NumberOfSamples', 40, 'TransmitElement', 4, 'FrameRate', 1e6};
    [rf, ~, ~, bubbles] = tui.simulate(probe, [], scene{:}, 'Vessels', vessel);
    [before, after] = deal(bubbles.Position(bubbles.Frame == 1, :), bubbles.Position(bubbles.Frame == 2, :));
    verifyLessThan(testCase, support.misfit(rf(:, :, :, 2), 2 * tui.simulate(probe, after, scene{:})), 1e-3);
    direction = [1, 2, 2] / 3;
    across = (before - ends(1, :)) * null(direction);
    verifyEqual(testCase, after - before, 1e-7 * (1 - sum(across.^2, 2) / 0.4e-3^2) * direction, 'AbsTol', 1e-12);
    verifyLessThan(testCase, hypot(across(:, 1), across(:, 2)), 0.4e-3);
    % A disc has half its radius as the deviation each way.
    verifyEqual(testCase, std(across), [0.2e-3, 0.2e-3], 'AbsTol', 0.03e-3);
end

function testBloodUnderASkullIsInPlaceAndHasItsSpeed(testCase)
    support.fullSize(testCase);
    rng(1);
    probe = tui.probe(0.5e-3, [8, 8], 2e6);
    vessel = struct('Path', [-0.5, -2.5, 5; 1.5, 1.5, 9] * 1e-3, 'Radius', 0.2e-3, 'Speed', 0.15, 'Profile', 'plug');
    [rf, Setup, truth] = tui.simulate(probe, [], 'Vessels', vessel, 'FrameRate', 2000, 'NumberOfFrames', 64, ...
                                      'SkullDepth', 1.5e-3, 'SkullThickness', 2e-3, 'SkullTilt', [0, 0.1], ...
                                      'TransmitDelays', zeros(1, 64));
    [x, y] = deal((-2:0.25:3) * 1e-3, (-3:0.25:2) * 1e-3);
    imager = tui.Imager(probe, x, 7e-3, Setup, 'MediumY', y, 'Surfaces', truth, 'OutputType', 'velocity', ...
                        'Backend', support.backend());
    [velocity, info] = imager.reconstruct(rf);
    support.record('blood in a volume: place, mm; m/s', [1e3 * peakOf(info.Power, x, y, 7e-3), velocity(1, 11, 11)]);
    verifyEqual(testCase, peakOf(info.Power, x, y, 7e-3), [0.5, -0.5, 7] * 1e-3, 'AbsTol', 0.26e-3);
    verifyEqual(testCase, double(velocity(1, 11, 11)), 0.1, 'AbsTol', 0.015);
end

function testBadInput(testCase)
    [probe, point] = deal(tui.probe(0.3e-3, [3, 2], 3e6), [0, 0, 0.01]);
    faces = struct('X', [0; 1e-3], 'Y', [0; 1e-3; 2e-3], 'Z', 5e-3 * ones(2, 3));
    vessel = struct('Path', [0, 8; 1, 9] * 1e-3, 'Radius', 1e-4, 'Speed', 0.1);
    wide = struct('Path', [0, 0, 30; 90, 0, 30] * 1e-3, 'Radius', 0.02, 'Speed', 0.1);
    cases = {{probe, [0, 0.01]}, 'TUI:size', {'[x y z]', 'give y'}
             {probe, [0, 0, 10]}, 'TUI:value', {'points', 'millimetres'}
             {probe, point, 'ElementY', zeros(1, 6)}, 'TUI:value', {'ElementY'}
             {probe, point, 'SkullDepth', 6e-3, 'SkullTilt', [0, 0, 0]}, 'TUI:size', {'SkullTilt', '2 values'}
             {probe, point, 'SkullDepth', 6e-3, 'SkullRadius', [Inf, 90]}, 'TUI:value', {'SkullRadius', 'millimetres'}
             {probe, point, 'SkullDepth', 5e-5, 'SkullTilt', [0, 0.5]}, 'TUI:value', {'cuts the array'}
             {probe, point, 'Surfaces', setfield(faces, 'Z', faces.Z')}, 'TUI:size', {'3x2', 'ndgrid'}
             {probe, point, 'Surfaces', setfield(faces, 'Z', NaN(2, 3))}, 'TUI:value', {'NaN'}
             {probe, [], 'Vessels', vessel, 'FrameRate', 1000}, 'TUI:size', {'Path', '[x y z]'}
             {probe, [], 'Vessels', wide, 'FrameRate', 1000}, 'TUI:tooLarge', {'vessel'}
             {tui.probe(0.01, [22, 22], 3e6), point, 'SkullDepth', 6e-3, 'TransmitElement', 1}, 'TUI:tooLarge', ...
             {'SkullEcho'}
             {tui.probe(0.3e-3, 3, 3e6), [0, 0.01], 'Surfaces', faces}, 'TUI:value', {'MediumY'}
             {tui.probe(0.3e-3, 3, 3e6), [0, 0.01], 'SkullDepth', 6e-3, 'SkullTilt', [0, 0]}, 'TUI:size', ...
             {'one number'}};
    for row = cases'
        support.refuses(testCase, @() tui.simulate(row{1}{:}), row{2}, row{3}{:});
    end
    for Setup = {struct('ElementY', probe.ElementY), struct('Surfaces', faces)}
        support.refuses(testCase, @() tui.boneSpeed(Setup{1}, zeros(9, 6, 6), probe.ElementX, probe.ElementZ), ...
                        'TUI:value', 'imager.calibrate');
    end
end
