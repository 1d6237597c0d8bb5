function tests = testProbe()
    % TESTPROBE  tui.probe, and the delays of plane and diverging waves.
    tests = functiontests(localfunctions());
end

function testTheNamedProbes(testCase)
    % The count, the width between the end elements in mm, and MHz.
    expected = {'P4-1', 96, 28.025, 2.5; 'L7-4', 128, 37.846, 5.208; 'L11-5v', 128, 38.1, 7.6; 'P4-2v', 64, 18.9, 2.72
                'C5-2v', 128, 60.058, 3.57; 'L22-14v', 128, 12.7, 15.625};
    verifyEqual(testCase, tui.probe(), expected(:, 1)');
    for row = expected'
        probe = tui.probe(row{1});
        verifyEqual(testCase, [numel(probe.ElementX), 2e3 * probe.ElementX(end), probe.CenterFrequency / 1e6], ...
                    [row{2:4}], 'AbsTol', 1e-3);
        verifyEqual(testCase, probe.ElementX, -fliplr(probe.ElementX));
        verifyEqual(testCase, isfield(probe, 'LenseThickness'), strcmp(row{1}, 'P4-1'));
        verifyTrue(testCase, ~isempty(probe.Source));
        verifyEqual(testCase, tui.probe(strrep(upper(row{1}), '-', '_')), probe);
    end
    [probe, data] = deal(tui.probe('p4-1'), tui.sample('no_bone'));
    verifyEqual(testCase, [probe.ElementX, probe.LenseThickness, probe.LenseSoundSpeed], ...
                [data.element_x(:)', data.lens_thickness, data.c_lens], 'AbsTol', 1e-12);
    convex = tui.probe('C5-2v');
    verifyEqual(testCase, hypot(convex.ElementX, convex.ElementZ + 49.57e-3), repmat(49.57e-3, 1, 128), 'AbsTol', ...
                1e-12);
end

function testYourOwnProbe(testCase)
    probe = tui.probe(0.5e-3, int8(4), 5e6, 'lensethickness', 1e-3, 'LensSoundSpeed', 1000);
    verifyEqual(testCase, {probe.ElementX, probe.ElementZ, probe.CenterFrequency, probe.LenseThickness}, ...
                {[-1.5, -0.5, 0.5, 1.5] * 0.5e-3, zeros(1, 4), 5e6, 1e-3});
    changed = tui.probe('P4-1', 'fc', 2e6, 'LensThickness', 0);
    verifyEqual(testCase, {changed.CenterFrequency, isfield(changed, 'LenseSoundSpeed')}, {2e6, false});
end

function testDelays(testCase)
    probe = tui.probe(1e-3, 3);
    verifyEqual(testCase, tui.planeWaves(probe, [pi / 6, 0, -pi / 6], 1000), [0, 0.5, 1; 0, 0, 0; 1, 0.5, 0] * 1e-6, ...
                'AbsTol', 1e-18);
    verifyEqual(testCase, tui.divergingWaves(tui.probe(3e-3, 3), [0, -4; -3, -4] * 1e-3, 1000), ...
                [1, 0, 1; 0, 1, sqrt(52) - 4] * 1e-6, 'AbsTol', 1e-18);
    held = struct('elementx', probe.ElementX', 'ELEMENTZ', single(probe.ElementZ'));
    verifyEqual(testCase, tui.planeWaves(held, [0.1; 0.2]), tui.planeWaves(probe, [0.1, 0.2], 1540));
    verifyEqual(testCase, tui.divergingWaves(held, [0; -0.01]), tui.divergingWaves(probe, [0, -0.01], 1540));
end

function testAMatrixProbe(testCase)
    probe = tui.probe([1e-3, 2e-3], [3, 2], 3e6, 'LensThickness', 1e-3, 'LensSoundSpeed', 1000);
    verifyEqual(testCase, {[probe.ElementX; probe.ElementY; probe.ElementZ], probe.Pitch, probe.LenseThickness}, ...
                {[-1, 0, 1, -1, 0, 1; -1, -1, -1, 1, 1, 1; zeros(1, 6)] * 1e-3, [1e-3, 2e-3], 1e-3});
    verifyEqual(testCase, tui.probe(1e-3, [3; 2]), tui.probe([1e-3, 1e-3], [3, 2]));
    verifyEqual(testCase, isfield(tui.probe(1e-3, 3), 'ElementY'), false);
end

function testTheDelaysOfAMatrixProbe(testCase)
    data = support.recording(testCase, 'volume_a');
    probe = tui.probe(0.3e-3, [32, 32]);
    [a, b] = ndgrid((-7:7:7) * pi / 180);
    verifyEqual(testCase, [probe.ElementX; probe.ElementY], [data.element_x(:), data.element_y(:)]', 'AbsTol', 1e-12);
    verifyEqual(testCase, tui.planeWaves(probe, [a(:), b(:)], data.c_skin), data.tx_delays, 'AbsTol', 1e-15);
    verifyEqual(testCase, tui.planeWaves(probe, [0.1; 0.2]), tui.planeWaves(probe, [0.1, 0; 0.2, 0]));

    % Each element is 7, 9 or 11 mm from the point.
    sparse = struct('ElementX', [2, 1, 6] * 1e-3, 'ElementY', [4, 5, 8] * 1e-3, 'ElementZ', [0, 2, 0] * 1e-3);
    verifyEqual(testCase, tui.divergingWaves(sparse, [0, 1, -6] * 1e-3, 1000), [0, 2, 4] * 1e-6, 'AbsTol', 1e-18);
    sparse.ElementZ = -sparse.ElementZ;
    verifyEqual(testCase, tui.focusedWaves(sparse, [0; 1; 6] * 1e-3, 1000), [4, 2, 0] * 1e-6, 'AbsTol', 1e-18);
    verifyEqual(testCase, tui.planeWaves(sparse, asin([2, 3] / 7), 1000), [11, 0, 31] / 7e6, 'AbsTol', 1e-18);
    on = ~isnan(tui.focusedWaves(tui.probe(1e-3, [3, 4]), [0, 0.5, 9] * 1e-3, 'Aperture', 2e-3));
    verifyEqual(testCase, find(on), [5, 7, 8, 9, 11]);
end

function testOneRowIsAMatrixProbeOnlyIfItIsMadeAsOne(testCase)
    row = tui.probe(1e-3, 3);
    verifyEqual(testCase, tui.planeWaves(tui.probe(1e-3, [3, 1]), [0.1, 0]), tui.planeWaves(row, 0.1));
    verifyEqual(testCase, tui.planeWaves(setfield(row, 'ElementY', [0, 0, 0]), [0.1, 0]), ...
                tui.planeWaves(row, [0.1, 0]));
end

function testEveryProbeImagesAPointWithBothKindsOfWave(testCase)
    point = [2e-3, 20e-3];
    [x, z] = deal(point(1) + (-15:15) * 0.05e-3, point(2) + (-15:15) * 0.05e-3);
    for name = tui.probe()
        probe = tui.probe(name{1});
        for delays = {tui.planeWaves(probe, [-0.1, 0.15]), tui.divergingWaves(probe, [-3, -30; 4, -25] * 1e-3)}
            [rf, Setup] = tui.simulate(probe, point, 'TransmitDelays', delays{1}, 'StartTime', 20e-6);
            imager = tui.Imager(probe, x, z, Setup, 'Backend', support.backend());
            found = tui.measure(imager.reconstruct(rf), x, z, 'Points', point);
            verifyLessThan(testCase, norm(found.Position - point), 0.03e-3, name{1});
        end
    end
end

function testBadInput(testCase)
    [probe, matrix] = deal(tui.probe('L7-4'), tui.probe(0.3e-3, [4, 4]));
    cases = {@() tui.probe('P5-1'), 'TUI:value', {'P5-1', 'P4-1, L7-4'}
             @() tui.probe(0.3e-3), 'TUI:nrhs', {'a pitch and a count'}
             @() tui.probe(0.3, 64), 'TUI:value', {'the pitch', 'millimetres'}
             @() tui.probe(64, 0.3e-3), 'TUI:value', {'before the count'}
             @() tui.probe(0.3e-3, 64.5), 'TUI:value', {'the count', 'whole'}
             @() tui.probe(0.3e-3, 64, 2.5), 'TUI:value', {'CenterFrequency', 'MHz'}
             @() tui.probe(0.3e-3, 64, 'Radius', 50), 'TUI:value', {'Radius', 'millimetres'}
             @() tui.probe('L7-4', 'LensThickness', 1e-3), 'TUI:missingField', {'LensSoundSpeed'}
             @() tui.probe([0.3e-3, 0.3e-3], 64), 'TUI:size', {'[countX countY]'}
             @() tui.probe(0.3e-3, [4, 4, 4]), 'TUI:size', {'[countX countY]'}
             @() tui.probe([0.3e-3, 0.3], [4, 4]), 'TUI:value', {'the pitch', 'millimetres'}
             @() tui.probe(0.3e-3, [1e5, 1e5]), 'TUI:value', {'all elements'}
             @() tui.probe(0.3e-3, [4, 4], 'Radius', 0.05), 'TUI:value', {'flat'}
             @() tui.planeWaves(matrix, [-0.1, 0, 0.1]), 'TUI:size', {'1x3', '[a b]', 'Transpose'}
             @() tui.planeWaves(matrix, [0, 0; 1, 1]), 'TUI:value', {'wave 2', 'no direction'}
             @() tui.planeWaves(matrix, [0, 7]), 'TUI:value', {'degrees'}
             @() tui.planeWaves(probe, zeros(3, 2)), 'TUI:size', {'a vector'}
             @() tui.planeWaves(setfield(matrix, 'ElementY', [0, 1e-3]), 0), 'TUI:size', {'ElementY', '16 values'}
             @() tui.divergingWaves(matrix, [0, -0.01]), 'TUI:size', {'[x y z]', 'give y'}
             @() tui.divergingWaves(matrix, [0, 0, -10]), 'TUI:value', {'sources', 'millimetres'}
             @() tui.divergingWaves(matrix, [0, -0.01, 0.01]), 'TUI:value', {'z = 0.01', 'behind'}
             @() tui.focusedWaves(matrix, [0, 0.01, -0.01]), 'TUI:value', {'z = -0.01', 'in front'}
             @() tui.planeWaves(probe), 'TUI:nrhs', {'angles'}
             @() tui.planeWaves([0, 0.1], probe), 'TUI:class', {'the probe', 'order'}
             @() tui.planeWaves(struct('ElementX', 0), 0), 'TUI:missingField', {'ElementZ'}
             @() tui.planeWaves(probe, -10:5:10), 'TUI:value', {'angles', 'degrees'}
             @() tui.planeWaves(probe, [0, NaN]), 'TUI:value', {'NaN', 'finite'}
             @() tui.planeWaves(probe, 0, 1.54), 'TUI:value', {'speed', 'mm/us'}
             @() tui.divergingWaves(probe, [0, 0.01]), 'TUI:value', {'behind', 'focused'}
             @() tui.divergingWaves(probe, [0, -10]), 'TUI:value', {'sources', 'millimetres'}
             @() tui.divergingWaves(probe, [-1, 0, 1; -9, -9, -9] * 1e-3), 'TUI:size', {'2x3', 'transpose'}};
    for row = cases'
        support.refuses(testCase, row{1}, row{2}, row{3}{:});
    end
end
