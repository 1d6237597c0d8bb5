function tests = testTimes()
    % TESTTIMES  Travel times out of the module, and into it from the user or from a map of speeds.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [times, weights] = exported(s)
    [times, info] = support.call(support.with(s, 'OutputType', 'times'));
    weights = info.Weights;
end

function s = typeThree(s, varargin)
    s = support.with(support.oneSpeed(s), 'ProcessingType', 3, varargin{:});
end

function value = rmsOf(values)
    value = sqrt(mean(double(values(:)).^2));
end

function testExportedTimesAndWeightsAgainstTheOracle(testCase)
    wide = {'MediumX', (-20:0.83:20) * 1e-3, 'MediumZ', (0.1:0.61:30) * 1e-3, 'ElementX', (-14:7:14) * 1e-3, ...
            'AcceptanceAngle', 1.3, 'Window', 'tukey'};
    for s = [support.scene(5, wide{:}), support.layered(5, wide{:})]
        [times, weights] = exported(s);
        verifyEqual(testCase, {class(times), size(times), size(weights)}, {'single', [50, 49, 5], [50, 49, 5]});
        [expected, angles, ~, inBone] = oracle.travel(s);
        errors = [rmsOf(double(times(:)) - expected(:)), rmsOf(weights(:) - reshape(oracle.weigh(s, angles, inBone), ...
                                                                                    [], 1))];
        support.record('exported times in ns, and weights, rms', errors .* [1e9, 1]);
        verifyLessThan(testCase, errors, [1e-9, 0.02]);
    end
end

function testAPixelsTimeDoesNotDependOnItsNeighbours(testCase)
    % A GPU narrows its search the more, the smaller a tile is. Under a wavy face several crossings compete.
    s = support.layered(19, 'ElementX', (-9:9) * 1e-3, 'MediumX', (-48:47) * 0.15e-3, 'MediumZ', (1:160) * 0.15e-3);
    s.Setup.Surfaces.Z(:, 2) = s.Setup.Surfaces.Z(:, 2) + 0.5e-3 * sin(2 * pi * s.Setup.Surfaces.X / 5e-3);
    fine = exported(s);
    coarse = exported(support.with(s, 'MediumX', s.MediumX(1:7:end), 'MediumZ', s.MediumZ(1:11:end)));
    verifyEqual(testCase, coarse, fine(1:11:end, 1:7:end, :));
end

function testTimesGivenBackGiveTheSameImage(testCase)
    s = support.layered(21, 'OutputType', 'complex', 'MediumX', (-11:11) * 0.7e-3);
    head = support.with(support.anyHead(testCase), 'MediumX', (-14:0.7:14) * 1e-3, 'MediumZ', (0:0.5:40) * 1e-3);
    for s = [s, support.waves(s, 1), head]
        [times, weights] = exported(s);
        given = typeThree(s, 'TravelTimes', times, 'Dir', permute(weights, [2, 1, 3]));
        [id, ~, image] = support.warned(@() support.call(given));
        misfit = support.misfit(image, support.call(s));
        support.record('times given back', misfit);
        verifyEqual(testCase, {id, misfit < 0.005}, {'', true});
        [timesAgain, weightsAgain] = exported(given);
        verifyEqual(testCase, weightsAgain, weights);
        verifyLessThan(testCase, abs(timesAgain(:) - times(:)), 2e-11);
    end
end

function testGivenTimesTakeTheStraightRaysWeights(testCase)
    s = support.scene(9, 'Window', 'hann', 'OutputType', 'complex');
    for s = [s, support.asList(s)]
        % Arriving 0.1 us later both ways is recording 0.2 us earlier.
        given = typeThree(s, 'TravelTimes', reshape(double(exported(s)) + 0.1e-6, [], 9));
        verifyLessThan(testCase, support.misfit(support.call(given), ...
                                                support.call(support.with(s, 'StartTime', -0.2e-6))), ...
                       0.005);
    end
end

function testEachFrameHasItsOwnTimes(testCase)
    s = support.layered(3);
    faces = [s.Setup.Surfaces, s.Setup.Surfaces];
    faces(2).Z = faces(2).Z + 1e-3;
    both = support.with(s, 'Surfaces', faces, 'RfData', cat(4, s.RfData, s.RfData), 'OutputType', 'times');
    [times, info] = support.call(both);
    [second, weights] = exported(support.with(s, 'Surfaces', faces(2)));
    verifyEqual(testCase, {times, info.Weights(:, :, :, 2), numel(info.Surfaces)}, ...
                {cat(4, exported(s), second), weights, 2});
    [~, weights] = exported(support.with(s, 'Dir', 1000 * ones(23, 37, 3)));
    verifyEqual(testCase, weights, 1000 * ones(37, 23, 3, 'single'));
end

function testAnImagersTimesNeedNoData(testCase)
    s = support.layered(9, 'MediumZ', (0:60) * 0.2e-3, 'Window', 'hann');
    [x, z] = oracle.pixels(s);
    faces = s.Setup.Surfaces;
    byRows = support.with(support.without(s, 'LenseThickness'), 'LensIndex', 6 * ones(1, 23));
    for s = [support.waves(s, 1), byRows]
        imager = support.imager(support.without(s, 'Surfaces', 'SamplingFrequency'), 'LensIndex', s.LensIndex);
        [id, ~, times, weights] = support.warned(@() imager.travelTimes([x(:), z(:)], faces));
        verifyEqual(testCase, {id, support.sessions()}, {'', 0});
        [expected, expectedWeights] = exported(s);
        TUI_Main('release');
        verifyEqual(testCase, times, double(reshape(expected, [], 9)), 'AbsTol', 2e-11);
        verifyEqual(testCase, weights, double(reshape(expectedWeights, [], 9)), 'AbsTol', 1e-3);
    end
    support.refuses(testCase, @() imager.travelTimes([0, 20e-3]), 'TUI:missingField', 'Surfaces');
    support.refuses(testCase, @() imager.travelTimes([0, 20], faces), 'TUI:value', 'millimetres');
    plain = tui.Imager('L7-4', 0, 0);
    probe = tui.probe('L7-4');
    verifyEqual(testCase, plain.travelTimes([1e-3, 20e-3]), hypot(probe.ElementX(:)' - 1e-3, 20e-3) / 1540, ...
                'AbsTol', 1e-11);
    plain.set('TravelTimes', zeros(1, 1, 128));
    support.refuses(testCase, @() plain.travelTimes([0, 0]), 'TUI:value', 'TravelTimes', 'pixels alone');
end

function testAnEvenMapIsTypeOne(testCase)
    s = support.scene(9, 'OutputType', 'complex', 'Window', 'hann');
    % One value goes on everywhere.
    for map = {struct('X', 0, 'Z', 0, 'Speed', 1540), struct('x', [-1; 1], 'z', 0:0.1:0.2, 'speed', ...
                                                             1540 * ones(3, 2, 'int16'))}
        mapped = typeThree(s, 'SoundSpeedMap', map{1});
        verifyLessThan(testCase, abs(reshape(exported(mapped) - exported(s), [], 1)), 0.1e-9);
        verifyLessThan(testCase, support.misfit(support.call(mapped), support.call(s)), 0.005);
    end
    flow = support.with(support.waves(s, 4), 'OutputType', 'velocity', 'FrameRate', 1e3, 'WaterSoundSpeed', 2000);
    mapped = typeThree(flow, 'WaterSoundSpeed', 1540, 'SoundSpeedMap', struct('X', 0, 'Z', 0, 'Speed', 2000));
    ratio = support.call(mapped) ./ support.call(flow);
    verifyEqual(testCase, median(ratio(isfinite(ratio))), single(1), 'AbsTol', single(0.01));
end

function testAMapOfLayersGivesTheirTimes(testCase)
    s = support.layered(7, 'ElementX', (-12:4:12) * 1e-3, 'MediumX', (-10:0.9:10) * 1e-3, 'MediumZ', ...
                        (12:0.9:35) * 1e-3);
    mapped = typeThree(s, 'SoundSpeedMap', support.speedMap(s, (-20:0.2:20) * 1e-3, (0:0.04:15) * 1e-3));
    [times, weights] = exported(s);
    errors = double(exported(mapped) - times);
    support.record('a map against rays where they have weight, rms and worst, ns', ...
                   1e9 * [rmsOf(errors(weights > 0)), max(abs(errors(weights > 0)))]);
    % A period is 400 ns.
    verifyLessThan(testCase, rmsOf(errors(weights > 0)), 20e-9);
    [list, order] = support.asList(mapped);
    [onGrid, inList] = deal(exported(mapped), exported(list));
    verifyEqual(testCase, inList(:, :, 1), onGrid(order));
end

function testASkullThroughItsMapAlone(testCase)
    support.fullSize(testCase);
    data = support.recording(testCase, 'skull_shear');
    map = struct('X', data.truth.map_x, 'Z', data.truth.map_z, 'Speed', data.truth.map_speed);
    s = typeThree(support.head(data), 'SoundSpeedMap', map, 'LenseSoundSpeed', data.c_lens);
    [id, ~, image] = support.warned(@() support.call(s));
    [positions, widths] = support.spots(image, s.MediumX, s.MediumZ, data.truth.wires);
    measured = [max(sqrt(sum((positions - data.truth.wires).^2, 2))), max(widths)];
    support.record('skull_shear through its map: wire, width, mm', 1e3 * measured);
    verifyEqual(testCase, id, '');
    verifyLessThan(testCase, measured, [0.15e-3, 1e-3]);
end

function testAMapWithNoLensWarnsOfTheProbes(testCase)
    imager = tui.Imager('P4-1', 0, 5e-3, 'Fs', 1e7, 'TransmitElement', 48, 'Backend', support.backend(), ...
                        'SoundSpeedMap', struct('X', 0, 'Z', 0, 'Speed', 1540));
    [id, message] = support.warned(@() imager.reconstruct(zeros(200, 96)));
    verifyEqual(testCase, {id, imager.Setup.ProcessingType}, {'TUI:unusedField', 3});
    verifySubstring(testCase, message, 'must hold the lens');
end

function testTypeThreeInputsThatAreRefused(testCase)
    s = typeThree(support.scene(3));
    [times, map] = deal(1e-6 * ones(37, 23, 3), struct('X', [0, 1, 2] * 1e-3, 'Z', [0, 1e-3], 'Speed', ...
                                                       1540 * ones(2, 3)));
    changed = @(name, value) {'SoundSpeedMap', setfield(map, name, value)};
    holed = times;
    holed(7) = NaN;
    cases = {{}, 'TUI:missingField', {'TravelTimes (or SoundSpeedMap)'}
             {'TravelTimes', times, 'SoundSpeedMap', map}, 'TUI:value', {'both given'}
             {'TravelTimes', permute(times, [2, 1, 3])}, 'TUI:size', {'37x23x3', 'permute(TravelTimes, [2 1 3])'}
             {'TravelTimes', cat(4, times, times)}, 'TUI:size', {'for one frame'}
             {'TravelTimes', 1e6 * times}, 'TUI:value', {'microseconds'}
             {'TravelTimes', holed}, 'TUI:value', {'TravelTimes(7) is NaN'}
             {'TravelTimes', 1i * times}, 'TUI:class', {'complex'}
             {'SoundSpeedMap', map.Speed}, 'TUI:class', {'X, Z and Speed'}
             {'SoundSpeedMap', rmfield(map, 'Speed')}, 'TUI:missingField', {'lacks Speed'}
             changed('Speed', map.Speed'), 'TUI:size', {'2x3', 'Transpose'}
             changed('Speed', 0 * map.Speed), 'TUI:value', {'Speed(1) is 0', 'tui.speedFromCT'}
             changed('X', [2, 1, 0] * 1e-3), 'TUI:value', {'increasing'}
             changed('X', 0:2), 'TUI:value', {'millimetres'}
             {'SoundSpeedMap', map, 'MediumX', [-0.9, 0.9], 'MediumZ', 0.9}, 'TUI:tooLarge', {'mesh'}};
    for row = cases'
        support.refuses(testCase, @() support.call(support.with(s, row{1}{:})), row{2}, row{3}{:});
    end
end
