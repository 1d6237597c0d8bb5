function tests = testVolumes()
    % TESTVOLUMES  Volumes against the oracle, against planes, and in every output.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function s = lensed(s, varargin)
    s = support.with(s, 'LenseThickness', 1e-3, 'LenseSoundSpeed', 970, varargin{:});
end

function s = alone(s, elements)
    s.Setup = rmfield(s.Setup, 'TransmitDelays');
    s = support.with(s, 'TransmitElement', elements, 'RfData', s.RfData(:, :, 1:numel(elements)));
end

function verifyTimes(testCase, s)
    [times, info] = support.call(support.with(s, 'OutputType', 'times'));
    [expected, weights] = oracle.volumeRays(s);
    errors = double(times(weights > 0)) - expected(weights > 0);
    figures = [1e9 * sqrt(mean(errors.^2)), 1e9 * max(abs(errors)), mean(abs(info.Weights(:) - weights(:)))];
    support.record('times: rms and worst error in ns, mean error of weight', figures);
    verifyLessThan(testCase, figures([1, 3]), [2, 0.005]);
end

function testOneSpeed(testCase)
    support.matchesOracle(testCase, support.volume([9, 7]), 0.03);
    support.matchesOracle(testCase, support.volume([3, 5], 'Window', 'hann', 'MediumY', 0.4e-3), 0.03);
    support.matchesOracle(testCase, support.volume(37, 'Window', 'tukey', 'FNumber', 1.2), 0.03);
    support.matchesOracle(testCase, alone(support.volume([4, 3]), [11, 2]), 0.03);
    support.matchesOracle(testCase, support.volume([5, 4], 'MediumX', 0, 'MediumY', 1e-4, 'MediumZ', 7e-3), 0.03);
end

function testThroughGivenFaces(testCase)
    % The first shares its rays among anchors, and each element of the second has its own.
    support.matchesOracle(testCase, support.dome(support.volume([11, 9]), 0.1e-3), 0.05);
    support.matchesOracle(testCase, lensed(support.dome(support.volume(23), 0), 'Window', 'hann'), 0.05);
    one = support.volume([7, 8], 'MediumX', 1e-3, 'MediumY', -1e-3, 'MediumZ', 12e-3);
    support.matchesOracle(testCase, alone(support.dome(one, 0.1e-3), [5, 40, 56]), 0.05);
end

function testTimes(testCase)
    s = support.volume(130, 'MediumX', [-3.1, 2.2] * 1e-3, 'MediumY', [-2.5, 0.7] * 1e-3, ...
                       'MediumZ', [0.5, 1.3, 3, 4.4, 5.9, 7.5, 11, 25] * 1e-3, 'Window', 'tukey');
    verifyTimes(testCase, s);
    verifyTimes(testCase, support.dome(s, 0.15e-3));
    verifyTimes(testCase, lensed(support.dome(s, 0.1e-3, 'BoneSoundSpeed', [3000, 3500])));
    half = support.dome(s, 0, 'NumberOfSurfaces', 1, 'BrainSoundSpeed', []);
    [half.Faces, half.Setup.Surfaces.Z] = deal(half.Faces(1), half.Setup.Surfaces.Z(:, :, 1));
    verifyTimes(testCase, half);

    delayed = support.dome(s, 0);
    delayed.FaceDelay = @(x, y) 60e-9 * sin(1500 * x) .* cos(1100 * y + 1);
    [x, y] = ndgrid((-9:0.1:9) * 1e-3);
    delayed.Setup.Surfaces = struct('X', x(:, 1), 'Y', y(1, :), 'Delay', delayed.FaceDelay(x, y), ...
                                    'Z', cat(3, delayed.Faces{1}(x, y), delayed.Faces{2}(x, y)));
    verifyTimes(testCase, delayed);
end

function testADomedArrayFacesAlongItsRadii(testCase)
    s = alone(support.volume([6, 7], 'Window', 'hann'), [1, 20]);
    s.ElementZ = sqrt(8e-3^2 - s.ElementX.^2 - s.Setup.ElementY.^2) - 8e-3;
    s.Normals = [s.ElementX; s.Setup.ElementY; s.ElementZ + 8e-3]' / 8e-3;
    support.matchesOracle(testCase, s, 0.03);
    support.matchesOracle(testCase, support.dome(s, 0), 0.05);
    support.refuses(testCase, @() support.call(lensed(support.dome(s, 0))), 'TUI:value', 'changes along y');
end

function testAWaveLightsWhatItsApertureCovers(testCase)
    % One receiver hears a steady tone, so the image is each wave's weight. The last is rounded by a clock.
    s = support.volume([20, 20], 'MediumX', [-1, 2, 8] * 1e-3, 'MediumY', [-9, 0, 6] * 1e-3, 'MediumZ', 10e-3, ...
                       'AcceptanceAngle', pi / 2, 'ReceiveElements', 1, 'Keep', 'transmits');
    [x, y] = deal(s.ElementX, s.Setup.ElementY);
    diverging = sqrt(x.^2 + y.^2 + 4e-3^2) / 1540;
    s.Setup.TransmitDelays = [0 * x; 0.5 * y / 1540; diverging - min(diverging); round(0.5 * y / 1540 * 2e7) / 2e7];
    s.RfData = repmat(cos(pi / 2 * (0:256)'), 1, 1, 4);
    [under, steered] = deal([0, 1, 0; 0, 1, 0; 0, 0, 0], [0, 0, 1; 0, 0, 1; 0, 0, 0]);
    verifyEqual(testCase, double(squeeze(support.call(s))), cat(3, under, steered, ones(3), steered), 'AbsTol', 0.03);
end

function testFocusedBeamsPutAPointInItsPlace(testCase)
    support.fullSize(testCase);
    point = [0.4, -0.3, 7] * 1e-3;
    s = support.volume([14, 14], 'MediumX', (-6:6) * 0.2e-3, 'MediumY', (-6:6) * 0.2e-3, 'MediumZ', (60:80) * 1e-4);
    way = @(to) sqrt((s.ElementX - to(:, 1)).^2 + (s.Setup.ElementY - to(:, 2)).^2 + to(:, 3).^2) / 1540;
    [fx, fy] = ndgrid((-3:3) * 0.6e-3);
    for depth = [4e-3, 14e-3]
        delays = 12e-6 - way([fx(:), fy(:), depth + 0 * fx(:)]);
        s.Setup.TransmitDelays = delays - min(delays, [], 2);
        out = s.Setup.TransmitDelays + way(point);
        s.RfData = support.echoes(out', repmat(way(point), 196, 1), ones(196, 49), ones(196), 257);
        image = support.call(s);
        [~, peak] = max(image(:));
        [k, i, j] = ind2sub(size(image), peak);
        verifyEqual(testCase, [s.MediumX(i), s.Setup.MediumY(j), s.MediumZ(k)], point, 'AbsTol', 0.11e-3);
    end
end

function testOneRowGivesThePlane(testCase)
    x = (-12:0.5:12)' * 1e-3;
    faces = struct('X', x, 'Z', [3.6e-3 + 0.08 * x + 6 * x.^2, 6.9e-3 + 0.03 * x + 1e-4 * sin(700 * x)]);
    plane = support.scene(24, 'OutputType', 'complex');
    delays = [-0.15; 0; 0.1] * plane.ElementX / 1540 + 0.4e-6;
    focused = (9e-3 - hypot(plane.ElementX - [-1; 0; 1] * 1e-3, 8e-3)) / 1540;
    waves = @(delays) support.scene(24, 'OutputType', 'complex', 'TransmitDelays', delays, 'Window', 'tukey');
    skull = @(s) lensed(s, 'ProcessingType', 2, 'BoneSoundSpeed', 3100, 'Surfaces', faces);
    convex = support.with(waves(delays), 'ElementZ', -10 * plane.ElementX.^2);
    for s = {waves(focused), skull(support.scene(24, 'OutputType', 'complex', 'TransmitElement', [2, 13])), ...
             skull(waves(delays)), skull(convex)}
        row = support.with(s{1}, 'ElementY', 2e-3 + 0 * plane.ElementX, 'MediumY', 2e-3);
        misfit = support.misfit(support.call(row), support.call(s{1}));
        support.record('a row against the plane', misfit);
        verifyLessThan(testCase, misfit, 0.01);
    end
end

function testListsSlicesAndFramesHaveTheGridsBits(testCase)
    s = support.dome(support.volume([8, 7], 'OutputType', 'complex'), 0.1e-3);
    s.RfData = cat(4, s.RfData, flipud(s.RfData), -s.RfData);
    [whole, info] = support.call(s);
    verifyEqual(testCase, {size(whole), size(info.Surfaces), size(info.Surfaces(1).Z)}, ...
                {[9, 5, 3, 3], [1, 3], [51, 41, 2]});
    verifyEqual(testCase, support.call(support.with(s, 'Surfaces', info.Surfaces), 0), whole);
    verifyEqual(testCase, support.call(support.with(s, 'RfData', s.RfData(:, :, :, 2)), 0), whole(:, :, :, 2));
    [z, x, y] = ndgrid(s.MediumZ, s.MediumX, s.Setup.MediumY);
    verifyEqual(testCase, support.call(support.with(s, 'MediumX', x, 'MediumY', y, 'MediumZ', z)), whole);
    back = @(values) reshape(values(end:-1:1), 27, 5);
    listed = support.call(support.with(s, 'MediumX', back(x), 'MediumY', back(y), 'MediumZ', back(z)));
    verifyEqual(testCase, listed(:, :, 3), back(whole(:, :, :, 3)));
    slice = support.call(support.with(s, 'MediumY', 0));
    verifyEqual(testCase, {size(slice), support.call(support.with(s, 'MediumY', []))}, {[9, 5, 1, 3], squeeze(slice)});
end

function testSumsAndTimesCombine(testCase)
    s = support.dome(support.volume([7, 6], 'OutputType', 'complex', 'Window', 'tukey'), 0);
    whole = support.call(s);
    [times, info] = support.call(support.with(s, 'OutputType', 'times'));
    receivers = support.call(support.with(s, 'Keep', 'receivers'));
    transmits = support.call(support.with(s, 'Keep', 'transmits'));
    verifyEqual(testCase, {size(times), size(info.Weights), size(receivers), size(transmits)}, ...
                {[9, 5, 3, 42], [9, 5, 3, 42], [9, 5, 3, 42], [9, 5, 3, 3]});
    verifyLessThan(testCase, cellfun(@(kept) support.misfit(sum(kept, 4), whole), {receivers, transmits}), 2e-3);
    for rule = {'cf', 'Beamformer'; 'dmas', 'Beamformer'; 'coherence', 'OutputType'}'
        expected = oracle.reduce(reshape(receivers, 9, 15, []), info.Weights > 0, rule{1});
        image = support.call(support.with(s, rule{2}, rule{1}));
        verifyLessThan(testCase, support.misfit(image(:), expected(:)), 0.01);
    end
    given = support.volume([7, 6], 'OutputType', 'complex', 'ProcessingType', 3, 'TravelTimes', times, ...
                           'Dir', permute(info.Weights, [2, 1, 3, 4]));
    for scenes = {@(s) s, @(s) alone(s, [3, 30])}
        misfit = support.misfit(support.call(scenes{1}(given)), support.call(scenes{1}(s)));
        support.record('times given back', misfit);
        verifyLessThan(testCase, misfit, 0.002);
    end
    point = [s.MediumX(2), s.Setup.MediumY(3), s.MediumZ(8)];
    at = support.call(support.with(s, 'OutputType', 'times', 'TimesAt', point));
    verifyEqual(testCase, at(:), reshape(times(8, 2, 3, :), [], 1), 'AbsTol', single(1e-11));
end

function testFlow(testCase)
    s = support.dome(support.volume([4, 3], 'OutputType', 'complex'), 0);
    s.RfData = support.noise([257, 12, 3, 10], 2);
    frames = double(support.call(s));
    s = support.with(s, 'ClutterFilter', 'none', 'EnsembleLength', 5, 'FrameRate', 1e3);
    [velocity, info] = support.call(support.with(s, 'OutputType', 'velocity'));
    blocks = permute(reshape(frames, [9, 5, 3, 5, 2]), [1, 2, 3, 5, 4]);
    [z, x, y] = ndgrid(s.MediumZ, s.MediumX, s.Setup.MediumY);
    speeds = 1540 + 1560 * (z > s.Faces{1}(x, y)) - 1530 * (z > s.Faces{2}(x, y));
    turns = angle(sum(blocks(:, :, :, :, 2:end) .* conj(blocks(:, :, :, :, 1:end - 1)), 5));
    verifyLessThan(testCase, [support.misfit(info.Power, mean(abs(blocks).^2, 5)), ...
                              support.misfit(info.BMode, mean(abs(blocks), 5)), ...
                              support.misfit(velocity, -turns .* speeds * 1e3 / (4 * pi * 2.5e6))], 1e-3);
    filtered = support.call(support.with(s, 'OutputType', 'filtered', 'ClutterFilter', 'svd'));
    verifyEqual(testCase, size(filtered), size(frames));
end

function testManySlabsGiveTheBitsOfOne(testCase)
    support.fullSize(testCase);
    % On a GPU these voxels take two slabs, and hold far less than their whole table.
    s = support.volume([64, 64], 'MediumX', (-16:16) * 1e-4, 'MediumY', (-15:15) * 1e-4, 'MediumZ', (70:99) * 1e-4, ...
                       'TransmitDelays', zeros(1, 4096), 'AcceptanceAngle', 0.2);
    whole = support.call(s);
    status = TUI_Main('status');
    verifyLessThan(testCase, [status.DeviceBytes, status.HostBytes], [1e9, 1e9]);
    verifyEqual(testCase, support.call(support.with(s, 'MediumY', s.Setup.MediumY([1, end]))), whole(:, :, [1, end]));
end

function testWhatIsRefused(testCase)
    s = support.volume([4, 3]);
    domed = support.dome(s, 0);
    faces = domed.Setup.Surfaces;
    refuses = @(s, varargin) support.refuses(testCase, @() support.call(s), varargin{:});
    refuses(support.with(s, 'ElementY', 1:11), 'TUI:value', 'Setup.ElementY', 'millimetres');
    refuses(support.with(s, 'ElementY', zeros(1, 11)), 'TUI:size', 'Setup.ElementY', 'expected 12');
    refuses(support.with(s, 'MediumY', [1, 0] * 1e-3), 'TUI:value', 'Setup.MediumY', 'increasing');
    refuses(support.with(s, 'MediumX', zeros(2, 3), 'MediumZ', zeros(2, 3), 'MediumY', zeros(3, 2)), 'TUI:size', '2x3');
    refuses(support.with(s, 'Beamformer', 'mv'), 'TUI:value', 'mv', 'volume');
    refuses(support.with(s, 'Dir', ones(9, 5, 3, 12)), 'TUI:size', '[Nx, Nz, Ny, elements]', '[2 1 3 4]');
    refuses(support.with(s, 'ProcessingType', 3, 'TravelTimes', zeros(5, 9, 3, 12)), 'TUI:size', '9x5x3x12');
    refuses(support.with(s, 'ProcessingType', 3, 'SoundSpeedMap', struct('X', 0, 'Z', 0, 'Speed', 1540)), ...
            'TUI:value', 'SoundSpeedMap', 'volume');
    refuses(support.with(s, 'OutputType', 'times', 'TimesAt', [0, 5e-3]), 'TUI:size', '[x y z]');
    refuses(lensed(domed, 'LensIndex', ones(1, 5)), 'TUI:value', 'LensIndex', 'LenseThickness');
    refuses(support.with(domed, 'Surfaces', setfield(faces, 'Z', permute(faces.Z, [2, 1, 3]))), 'TUI:size', 'meshgrid');
    refuses(support.with(domed, 'Surfaces', rmfield(faces, 'Y')), 'TUI:size', 'need a field Y');
    refuses(support.with(domed, 'Surfaces', setfield(faces, 'Z', flip(faces.Z, 3))), 'TUI:value', 'page 1');
    refuses(support.with(domed, 'Surfaces', setfield(faces, 'Delay', 1e-9 * ones(41, 51))), 'TUI:size', '51x41');
    refuses(support.dome(support.volume([1, 12]), 0, 'Surfaces', []), 'TUI:value', 'along x');
    refuses(support.with(domed, 'MediumY', [0, 0.4]), 'TUI:tooLarge', 'wavelengths');
    wide = (1:500) * 1e-5;
    refuses(support.with(s, 'MediumX', wide, 'MediumY', wide, 'MediumZ', wide), 'TUI:tooLarge', 'voxels');
end

function testStepsInGivenFacesWarnUnlessTheyAreSmoothed(testCase)
    s = support.dome(support.volume([8, 7], 'OutputType', 'times', 'MediumZ', 14e-3), 0);
    exact = support.call(s);
    s.Setup.Surfaces.Z = round(s.Setup.Surfaces.Z / 0.4e-3) * 0.4e-3;
    [id, message] = support.warned(@() support.call(s));
    verifyEqual(testCase, id, 'TUI:doubtfulSurface');
    verifySubstring(testCase, message, 'SurfaceSmoothing');
    [id, ~, times] = support.warned(@() support.call(support.with(s, 'SurfaceSmoothing', 3e-3)));
    verifyEqual(testCase, id, '');
    verifyLessThan(testCase, sqrt(mean((times(:) - exact(:)).^2)), 20e-9);
end

function testWarnings(testCase)
    s = support.volume([3, 8]);
    warned = @(s, varargin) support.warned(@() support.call(s, varargin{:}));
    verifyEqual(testCase, warned(support.with(s, 'ElementY', [], 'MediumY', [])), 'TUI:noElementY');
    verifyEqual(testCase, warned(support.with(s, 'StartTime', 1e-3)), 'TUI:outsideRecord');
    verifyEqual(testCase, warned(s), '');
    verifyEqual(testCase, warned(support.with(s, 'MediumY', [0, 1, 2] * 1e-3), 0), 'TUI:geometryIgnored');
    % A plane's script may keep its other inputs in Setup, and its one y.
    plane = support.scene(3);
    [plane.Setup.ElementX, plane.Setup.MediumZ, plane.Setup.MediumY] = deal(1, 2, 0);
    [id, ~, image] = support.warned(@() support.call(support.with(plane, 'RfData', repmat(plane.RfData, 1, 1, 1, 2))));
    verifyEqual(testCase, {id, size(image)}, {'', [37, 23, 2]});
    verifyEqual(testCase, warned(support.scene(3, 'ElementsY', 1)), 'TUI:unknownField');
end
