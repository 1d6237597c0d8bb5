function tests = testVerdict()
    % TESTVERDICT  A frame whose brightest ridge is not the skull gives the true faces, or a warning with the cause.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function surfaces = warns(testCase, s, expected, cause)
    [id, message, ~, info] = support.warned(@() support.call(support.with(s, 'MediumX', 0)));
    surfaces = info.Surfaces;
    verifyEqual(testCase, id, expected, message);
    verifySubstring(testCase, message, cause);
    verifySubstring(testCase, surfaces.Doubt, cause);
    verifyLessThan(testCase, surfaces.Confidence(end), 0.5 + eps);
end

function s = simulated(probe, points, varargin)
    [rf, Setup] = tui.simulate(probe, points, 'TransmitDelays', tui.planeWaves(probe, (-10:5:10) * pi / 180), ...
                               varargin{:});
    s = support.with(support.scene(1), 'RfData', rf, 'ElementX', probe.ElementX, 'ElementZ', probe.ElementZ, ...
                     'MediumX', 0, 'MediumZ', 4e-3);
    s.Setup = setfield(Setup, 'Backend', support.backend());
end

function depths = middle(surfaces)
    depths = interp1(surfaces.X, surfaces.Z, 0);
end

function testEachHeadIsRightOrWarns(testCase)
    support.fullSize(testCase);
    % Whether each is solid and well lit, and so must not warn.
    heads = {{'skull_curved'}, true; {'skull_shear'}, true; {'skull_anisotropic'}, true; {'temple_a'}, true
             {'temple_a', -15:3:15}, true; {'temple_a', [-8, 0, 8]}, true; {'skull_curved', 0}, true
             {'diploe_a'}, false; {'diploe_a', -15:3:15}, false; {'diploe_a', 0}, false
             {'temple_a', -7}, false; {'temple_a', -14}, false; {'skull_curved', 14}, false
             {'skull_curved', 18}, false};
    for k = 1:size(heads, 1)
        [s, data] = support.lifelike(testCase, heads{k, 1}{:});
        [wires, info, id, message] = support.wires(s, data);
        verifyEqual(testCase, [isempty(id), isempty(info.Surfaces.Doubt)], [heads{k, [2, 2]}], message);
        verifyTrue(testCase, wires.Error < 0.5e-3 || ~isempty(id), heads{k, 1}{1});
    end
end

function testAFasciaAloneIsNoSkull(testCase)
    support.fullSize(testCase);
    [s, data] = support.lifelike(testCase, 'scalp_only');
    s.Setup.BoneThickness = 4e-3;
    surfaces = warns(testCase, s, 'TUI:surfaceNotFound', 'soft tissue');
    verifyEqual(testCase, surfaces.Found, [false, false]);
    verifyLessThan(testCase, getfield(support.wires(s, data), 'Error'), 0.15e-3);
end

function testTheBoneUnderABrighterFasciaIsFound(testCase)
    support.fullSize(testCase);
    probe = tui.probe('P4-1');
    s = simulated(probe, [0, 30e-3], 'SkullDepth', 8e-3, 'NumberOfSamples', 700);
    x = (-19:0.12:19)' * 1e-3;
    fascia = simulated(probe, [x, 4.5e-3 + 0 * x, 1 + 0 * x], 'NumberOfSamples', 700);
    surfaces = warns(testCase, support.with(s, 'RfData', s.RfData + 1.5 * fascia.RfData), 'TUI:doubtfulSurface', ...
                     '4.5 mm');
    verifyEqual(testCase, middle(surfaces), [8e-3, 12e-3], 'AbsTol', 0.05e-3);
    [id, ~, ~, info] = support.warned(@() support.call(support.with(s, 'RfData', s.RfData + 0.5 * fascia.RfData)));
    verifyEqual(testCase, id, '');
    verifyEqual(testCase, middle(info.Surfaces), [8e-3, 12e-3], 'AbsTol', 0.05e-3);
end

function testAProbeInAir(testCase)
    support.fullSize(testCase);
    s = simulated(tui.probe('P4-1'), [0, 30e-3], 'SkullDepth', 8e-3, 'NumberOfSamples', 700);
    s.RfData = 0;
    for n = 1:12
        t = (0:699)' / 10e6 - reshape(s.Setup.TransmitDelays', 1, 96, 5) - n * 2 * 1.3e-3 / 970;
        s.RfData = s.RfData + (-0.6)^(n - 1) * exp(-(t * 3e6).^2) .* cos(2 * pi * 2.5e6 * t);
    end
    surfaces = warns(testCase, s, 'TUI:surfaceNotFound', 'lens ringing');
    verifyEqual(testCase, surfaces.Found, [false, false]);
end

function testASkullAtALensMultipleIsStillOne(testCase)
    support.fullSize(testCase);
    for depth = 1.3e-3 * (1 + [1, 2] * 1540 / 970)
        s = simulated(tui.probe('P4-1'), [0, 30e-3], 'SkullDepth', depth, 'SkullRadius', Inf, 'SkullThickness', 3e-3);
        [id, message, ~, info] = support.warned(@() support.call(s));
        verifyEqual(testCase, id, '', message);
        verifyEqual(testCase, middle(info.Surfaces), depth + [0, 3e-3], 'AbsTol', 0.05e-3);
    end
end

function testARangeThatHoldsOnlyAReverberation(testCase)
    s = support.anyHead(testCase);
    for range = {{'BoneThicknessRange', [5e-3, 10e-3]}, {'BoneThicknessRange', [8e-3, 14e-3]}, ...
                 {'OuterDepthRange', [9e-3, 20e-3]}}
        [id, ~, ~, info] = support.warned(@() support.call(support.with(s, 'MediumX', 0, range{1}{:})));
        verifyTrue(testCase, any(strcmp(id, {'TUI:doubtfulSurface', 'TUI:surfaceNotFound'})), info.Surfaces.Doubt);
    end
end

function testAClippedEcho(testCase)
    s = support.anyHead(testCase);
    rf = single(s.RfData);
    peak = max(abs(rf(:)));
    for clipped = {int16(382 * rf), int16(max(min(rf * 4e4 / peak, 16383), -16384)), ...
                   max(min(rf / 7, peak / 17), -peak / 17)}
        warns(testCase, support.with(s, 'RfData', clipped{1}), 'TUI:clipped', 'clipped');
    end
    % A transmit's own burst is clipped in most records.
    rf(1:8, :, :) = 1.1 * peak * sign(support.noise([8, size(rf, 2), size(rf, 3)], 1));
    [~, ~, ~, info] = support.warned(@() support.call(support.with(s, 'MediumX', 0, 'RfData', rf)));
    verifyEqual(testCase, strfind(info.Surfaces.Doubt, 'clipped'), []);
end

function testAVeryThinSkull(testCase)
    support.fullSize(testCase);
    probe = tui.probe(0.1e-3, 64, 15e6);
    for thickness = [0.08, 0.12, 0.15, 0.3] * 1e-3
        s = simulated(probe, [0, 5e-3], 'SkullDepth', 2e-3, 'SkullThickness', thickness, 'SkullRadius', 10e-3);
        for range = {[], [0.1e-3, 0.6e-3]}
            [id, ~, ~, info] = support.warned(@() support.call(support.with(s, 'BoneThicknessRange', range{1})));
            read = diff(middle(info.Surfaces));
            verifyEqual(testCase, [isempty(id), read < 0.1e-3], [thickness > 0.2e-3, false]);
            verifyTrue(testCase, abs(read - thickness) < 0.01e-3 || ~isempty(id));
        end
    end
end

function testWhatSpoilsASolidSkullIsNamed(testCase)
    support.fullSize(testCase);
    s = support.lifelike(testCase, 'temple_a');
    warns(testCase, support.with(s, 'Bandwidth', 0.4), 'TUI:doubtfulSurface', 'wider band');
    warns(testCase, support.with(s, 'SurfaceModel', 'parabola'), 'TUI:doubtfulSurface', 'parabola');
    delays = hypot(s.ElementX(:)', 25e-3) / s.Setup.WaterSoundSpeed;
    delays = delays - min(delays);
    warns(testCase, support.with(s, 'TransmitElement', [], 'TransmitDelays', delays, ...
                                 'RfData', support.compound(s.RfData, 10e6, delays)), 'TUI:doubtfulSurface', 'a guess');
    warns(testCase, support.lifelike(testCase, 'temple_a', [-20, 20]), 'TUI:doubtfulSurface', 'off its normal');
end

function testAWaveThatIsTooSteepForThePitch(testCase)
    % At a pitch of 1.25 wavelengths, a wave at a sine of 0.6 has its lobe at -0.2. The bone's normal is at -0.1.
    probe = tui.probe(0.77e-3, 24, 2.5e6);
    faces = struct('X', [-20, 20] * 1e-3, 'Z', [3, 7; 7, 11] * 1e-3);
    steered = @(sine) simulated(probe, [0, 15e-3], 'Surfaces', faces, ...
                                'TransmitDelays', tui.planeWaves(probe, asin([-0.1, 0, 0.1, sine])));
    warns(testCase, steered(0.6), 'TUI:doubtfulSurface', 'grating lobe');
    verifyEqual(testCase, support.warned(@() support.call(steered(-0.6))), '');
end

function testAThinPlatesOwnMultipleIsNoFace(testCase)
    % The inner echo of a plate twice as thick stands for the one that has crossed this plate twice.
    support.fullSize(testCase);
    record = @(thickness, echoes) tui.simulate(tui.probe('P4-1'), [0, 30e-3, 0.01], 'SkullDepth', 9e-3, ...
                                               'SkullThickness', thickness, 'SkullEcho', echoes, ...
                                               'NumberOfSamples', 500);
    [rf, Setup] = record(1.4e-3, [1, -0.6]);
    imager = tui.Imager('P4-1', 0, 30e-3, Setup, 'Backend', support.backend());
    [id, ~, ~, info] = support.warned(@() imager.reconstruct(rf + record(2.8e-3, [0, -0.17])));
    verifyEqual(testCase, id, '');
    verifyEqual(testCase, interp1(info.Surfaces.X, info.Surfaces.Z, 0), [9e-3, 10.4e-3], 'AbsTol', 0.1e-3);
end

function testFatOverAFasciaIsNoPlate(testCase)
    support.fullSize(testCase);
    for waves = {{}, {-10:5:10}, {0}}
        s = support.with(support.lifelike(testCase, 'scalp_only', waves{1}{:}), 'OuterDepthRange', [2.2e-3, 3.4e-3]);
        warns(testCase, s, 'TUI:doubtfulSurface', 'soft tissue');
    end
end

function testADoubtIsToldWhenItBeginsAndKeptInEveryFrame(testCase)
    s = support.with(support.anyHead(testCase), 'MediumX', 0, 'MediumZ', 20e-3);
    [~, info] = support.call(s);
    verifyEqual(testCase, {class(info.Surfaces.Measured), size(info.Surfaces.Measured)}, ...
                {'logical', size(info.Surfaces.Z)});
    % The skull is tilted, and its inner face sends the echo of its deeper end past the array.
    verifyEqual(testCase, info.Surfaces.Measured([round(end / 2), end], 2), [true; false]);
    loud = 30 * s.RfData;
    frames = {loud, loud, s.RfData, cat(4, s.RfData, loud)};
    [ids, messages, ~, infos] = cellfun(@(rf) support.warned(@() support.frame(rf)), frames, 'UniformOutput', false);
    verifyEqual(testCase, ids, {'TUI:clipped', '', '', 'TUI:clipped'});
    verifySubstring(testCase, messages{4}, 'frame 2');
    verifyEqual(testCase, cellfun(@(info) isempty(info.Surfaces(1).Doubt), infos), [false, false, true, true]);
end
