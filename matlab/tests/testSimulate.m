function tests = testSimulate()
    % TESTSIMULATE  tui.simulate, against the oracle's rays and against what TUI_Main makes of it.
    tests = functiontests(localfunctions());
end

function times = arrivals(iq, Setup)
    % When each trace peaks: its envelope is a Gaussian, whose logarithm is a parabola.
    levels = log(double(abs(iq(:, :))));
    [~, row] = max(levels);
    three = levels(row + (0:size(levels, 2) - 1) * size(levels, 1) + (-1:1)');
    times = Setup.StartTime + (row - 1 + [1, 0, -1] * three ./ ([2, -4, 2] * three)) / Setup.SamplingFrequency;
end

function testAPointInWaterGivesTheStatedPulse(testCase)
    rf = tui.simulate(tui.probe(1e-3, 1, 2e6), [0, 15e-3, -3], 'WaterSoundSpeed', 1500, 'Fs', 9e6, ...
                      'StartTime', 15e-6, 'NumberOfSamples', 100, 'PulseBandwidth', 0.5);
    lag = 15e-6 + (0:99)' / 9e6 - 20e-6;
    % The wave spreads as the root of the distance each way, and the point is 20 wavelengths off.
    expected = -3 / 20 * exp(-(pi * 1e6 * lag).^2 / log(16)) .* cos(2 * pi * 2e6 * lag);
    verifyEqual(testCase, rf, single(expected), 'AbsTol', single(3e-5));
end

function testARecordThatMissesTheEchoIsSilent(testCase)
    for pair = {{'NumberOfSamples', 1}, {'StartTime', 1e-3}}
        [id, ~, rf] = support.warned(@() tui.simulate(tui.probe(1e-3, 2, 2e6), [0, 0.02], pair{1}{:}));
        verifyEqual(testCase, {id, rf}, {'', zeros(1, 2, 2, 'single')});
    end
    % An image of that record does warn.
    imager = tui.Imager(tui.probe(1e-3, 2, 2e6), 0, 0.02, 'Fs', 8e6, 'StartTime', 1e-3, 'Backend', 'cpu');
    verifyEqual(testCase, support.warned(@() imager.reconstruct(rf)), 'TUI:outsideRecord');
end

function testTimesAreThoseOfTheOracle(testCase)
    s = support.layered(24);
    probe = tui.probe(1e-3, 24, 2.5e6, 'LensThickness', 1.3e-3, 'LensSoundSpeed', 970);
    % In the skin, in the bone, just under it, and deep and aside.
    for point = [1, 3.2; -2, 6; 3, 8; -15, 40]' * 1e-3
        [iq, Setup] = tui.simulate(probe, point, s.Setup, 'SkullEcho', [0, 0], 'TransmitElement', 12, ...
                                   'StartTime', -1e-6, 'DemodulationFrequency', 0);
        times = oracle.travel(support.with(s, 'MediumX', point(1), 'MediumZ', point(2), 'ElementX', probe.ElementX));
        miss = abs(arrivals(iq, Setup) - times - times(12));
        support.record('simulated arrival, ns', 1e9 * max(miss));
        verifyLessThan(testCase, miss, 1e-9);
    end
end

function testDelayedTransmitsAreSumsOfSingleOnesAndFramesAreApart(testCase)
    probe = tui.probe(0.3e-3, 8, 2.5e6);
    points = cat(3, [0, 9e-3; 2e-3, 11e-3], [1e-3, 10e-3; 2e-3, 11e-3]);
    common = {'SkullDepth', 3e-3, 'NumberOfSamples', 200};
    singles = tui.simulate(probe, points, common{:});
    verifyEqual(testCase, singles(:, :, :, 2), tui.simulate(probe, points(:, :, 2), common{:}), 'AbsTol', single(1e-4));
    % The second element fires one sample late, and the last six are off.
    wave = tui.simulate(probe, points, common{:}, 'TransmitDelays', [0, 1e-7, NaN(1, 6)]);
    verifyLessThan(testCase, ...
                   support.misfit(wave(2:end, :, :, :), singles(2:end, :, 1, :) + singles(1:end - 1, :, 2, :)), ...
                   1e-3);
end

function testTheSkullIsFoundAndThePointsAreInPlace(testCase)
    [probe, points] = deal(tui.probe('P4-1'), [-4, 22; 5, 26] * 1e-3);
    [rf, Setup, truth] = tui.simulate(probe, points, 'SkullDepth', 6e-3, 'SkullThickness', 5e-3, 'SkullTilt', -0.08, ...
                                      'SkullRadius', 80e-3, 'BoneAttenuation', 1200, 'Noise', 1e-3, ...
                                      'TransmitDelays', tui.planeWaves(probe, (-2:2) * 0.1));
    verifyEqual(testCase, interp1(truth.X, truth.Z, 8e-3, 'spline'), 6.4e-3 - 8e-3 * tan(0.08) + [0, 5e-3], ...
                'AbsTol', 1e-9);
    [x, z] = deal((-7:0.2:8) * 1e-3, (19:0.2:29) * 1e-3);
    Setup.Backend = support.backend();
    [image, ~, info] = TUI_Main(1, Setup, x, z, [], rf, [], [], probe.ElementX, probe.ElementZ);
    TUI_Main('release');
    middle = abs(info.Surfaces.X) < 10e-3;
    errors = info.Surfaces.Z(middle, :) - interp1(truth.X, truth.Z, info.Surfaces.X(middle));
    verifyLessThan(testCase, sqrt(mean(errors.^2)), 0.05e-3);
    found = tui.measure(image, x, z, 'Points', points);
    verifyLessThan(testCase, abs(found.Position - points), 0.1e-3);
    verifyTrue(testCase, ~isfield(Setup, 'Surfaces'));
end

function testAttenuationNoiseAndIq(testCase)
    probe = tui.probe(0.3e-3, 4, 2.5e6);
    record = @(varargin) tui.simulate(probe, [0, 20e-3], 'SkullDepth', 3e-3, 'SkullEcho', [0, 0], varargin{:});
    rf = record();
    % 4 mm each way at 2500 dB/m is 20 dB.
    verifyLessThan(testCase, support.misfit(10 * record('BoneAttenuation', 2500), rf), 1e-5);
    noise = record('Noise', 0.1) - rf;
    verifyEqual(testCase, double(std(noise(:)) / max(abs(rf(:)))), 0.1, 'AbsTol', 0.01);
    carrier = exp(2i * pi * 2e6 * (0:size(rf, 1) - 1)' / 10e6);
    verifyLessThan(testCase, support.misfit(real(record('DemodulationFrequency', 2e6) .* carrier), rf), 1e-5);
    verifyLessThan(testCase, abs(rf(end, :)), 1e-3 * max(abs(rf(:))));
    verifyEqual(testCase, support.sessions(), 0);
end

function testAVesselsBubblesEchoAsPointsAtTheirPlaces(testCase)
    rng(1);
    probe = tui.probe(0.3e-3, 8, 2.5e6);
    vessel = struct('Path', [-2, 8; 0, 14; 1, 22] * 1e-3, 'Radius', 0.2e-3, 'Speed', [0.1, 0.2, 0.3], 'Bubbles', 30, ...
                    'Strength', 2);
    % The record hears only the vessel's middle, away from its fading ends.
    scene = {'StartTime', 15e-6, 'NumberOfSamples', 80, 'TransmitElement', 4, 'FrameRate', 1000};
    [rf, ~, ~, bubbles] = tui.simulate(probe, [], scene{:}, 'Vessels', vessel);
    for frame = 1:3
        points = bubbles.Position(bubbles.Frame == frame, :);
        verifyLessThan(testCase, support.misfit(rf(:, :, :, frame), 2 * tui.simulate(probe, points, scene{:})), 0.03);
    end
    refuse = @(vessels, varargin) ...
        support.refuses(testCase, @() tui.simulate(probe, [], scene{:}, 'Vessels', vessels), varargin{:});
    refuse(rmfield(vessel, 'Speed'), 'TUI:value', 'Speed');
    refuse(setfield(vessel, 'Radius', 0.2), 'TUI:value', 'millimetres');
    refuse(setfield(vessel, 'Strength', [1, 2]), 'TUI:size', '3 frames');
    refuse(setfield(vessel, 'Path', [0, 0.01]), 'TUI:value', 'two or more');
    support.refuses(testCase, @() tui.simulate(probe, [], 'Vessels', vessel), 'TUI:missingField', 'FrameRate');
end

function testAHeadMovesAsItsPartsWould(testCase)
    [probe, points, shift] = deal(tui.probe(0.3e-3, 16, 2.5e6), [0, 14; 2, 17] * 1e-3, [0.4e-3, 0.3e-3]);
    scene = {'TransmitDelays', zeros(1, 16), 'NumberOfSamples', 300, 'SkullRadius', Inf};
    second = @(rf) rf(:, :, :, 2);
    moved = @(part) second(tui.simulate(probe, points, scene{:}, 'SkullDepth', 4e-3, part, [0, 0, 0; shift, 0]));
    placed = @(depth) tui.simulate(probe, points + shift, scene{:}, 'SkullDepth', depth);
    verifyLessThan(testCase, support.misfit(moved('BrainMotion'), placed(4e-3)), 0.01);
    verifyLessThan(testCase, support.misfit(moved('Motion'), placed(4.3e-3)), 0.05);
end

function testThingsMoveBetweenFirings(testCase)
    % The point recedes by 0.1 mm in each frame of five firings.
    [iq, Setup] = tui.simulate(tui.probe(0.3e-3, 1, 2.5e6), [0, 0.01], 'TransmitDelays', zeros(5, 1), ...
                               'DemodulationFrequency', 2.5e6, 'Motion', (0:2)' * [0, 0.1e-3, 0], ...
                               'PulseRepetitionFrequency', 5000, 'StartTime', 0);
    verifyEqual(testCase, 1540 / 2 * arrivals(iq, Setup), 0.01 + (-2:12) * 0.02e-3, 'AbsTol', 1e-6);
end

function testBadInput(testCase)
    [probe, point] = deal(tui.probe(0.3e-3, 4, 2.5e6), [0, 0.01]);
    cases = {{probe}, 'TUI:nrhs', {'points'}
             {probe, [0, 10]}, 'TUI:value', {'points', 'millimetres'}
             {probe, zeros(2, 5)}, 'TUI:size', {'2x5', 'transpose'}
             {probe, [point, NaN]}, 'TUI:value', {'points', 'finite'}
             {probe, {0, 0.01}}, 'TUI:class', {'points', 'cell'}
             {tui.probe(0.3e-3, 4), point}, 'TUI:missingField', {'Fc'}
             {probe, point, 'Fs', 10}, 'TUI:value', {'SamplingFrequency', 'MHz'}
             {probe, point, 'TransmitDelays', zeros(4, 3)}, 'TUI:size', {'TransmitDelays', 'Transpose'}
             {probe, point, 'SkullDepth', 6}, 'TUI:value', {'SkullDepth', 'millimetres'}
             {probe, point, 'SkullDepth', 6e-3, 'SkullTilt', 5}, 'TUI:value', {'SkullTilt', 'degrees'}
             {probe, point, 'SkullDepth', 1e-4, 'SkullTilt', 0.5}, 'TUI:value', {'cuts the array'}
             {probe, point, 'SkullThickness', 4e-3}, 'TUI:missingField', {'SkullDepth'}
             {probe, point, 'SkullDepth', 6e-3, 'ProcessingType', 1}, 'TUI:value', {'no skull'}
             {probe, point, 'Surfaces', struct('X', [0, 1e-3], 'Z', [5e-3, NaN])}, 'TUI:value', {'NaN'}
             {probe, point, 'LensIndex', 3}, 'TUI:value', {'LensIndex'}
             {probe, point, 'PulseBandwidth', 70}, 'TUI:value', {'per cent'}
             {probe, point, 'SkullDeep', 6e-3}, 'TUI:value', {'''SkullDepth'''}
             {probe, point, 'Motion', [0, 0]}, 'TUI:size', {'Motion'}
             {probe, point, 'BrainMotion', [0, 2, 0]}, 'TUI:value', {'BrainMotion', 'millimetres'}
             {probe, point, 'TravelTimes', 1e-6}, 'TUI:value', {'TravelTimes'}};
    for row = cases'
        support.refuses(testCase, @() tui.simulate(row{1}{:}), row{2}, row{3}{:});
    end
end
