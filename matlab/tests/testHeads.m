function tests = testHeads()
    % TESTHEADS  Bone as people have it: anisotropic, porous, or known only from a CT.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function s = anisotropic(s, varargin)
    s = support.with(s, 'BoneSoundSpeed', [3100, 3700], varargin{:});
end

function s = delayed(s)
    x = (-25:0.5:25)' * 1e-3;
    s.Setup.Surfaces = struct('X', x, 'Z', interp1(s.Setup.Surfaces.X, s.Setup.Surfaces.Z, x, 'spline', 'extrap'), ...
                              'Delay', 60e-9 * sin(x / 1.5e-3));
end

function s = smallHead(testCase, varargin)
    s = support.with(support.anyHead(testCase), 'MediumX', (-8:8) * 0.4e-3, 'MediumZ', (18:0.4:28) * 1e-3, varargin{:});
end

function testAnisotropicAndDelayedTimesAgainstTheOracle(testCase)
    base = support.layered(5, 'MediumX', (-12:0.83:12) * 1e-3, 'MediumZ', (0.1:0.61:30) * 1e-3, ...
                           'ElementX', (-10:5:10) * 1e-3, 'OutputType', 'times');
    plain = support.call(support.with(base, 'BoneSoundSpeed', 3100));
    scenes = {anisotropic(base), anisotropic(base, 'BoneAnisotropyShape', 0.3), delayed(base), ...
              delayed(anisotropic(base, 'BoneSoundSpeed', [3400, 2900]))};
    for k = 1:numel(scenes)
        times = support.call(scenes{k});
        errors = double(times(:)) - reshape(oracle.travel(scenes{k}), [], 1);
        support.record('anisotropic or delayed times, rms in ns', 1e9 * sqrt(mean(errors.^2)));
        verifyLessThan(testCase, sqrt(mean(errors.^2)), 1e-9);
        verifyLessThan(testCase, 50e-9, max(abs(times(:) - plain(:))));
    end
    verifyEqual(testCase, support.call(support.with(base, 'BoneSoundSpeed', [3100, 3100])), plain);
end

function testTheAnisotropicImageAgainstTheOracle(testCase)
    s = anisotropic(support.layered(9, 'OutputType', 'complex', 'Window', 'hann'));
    for s = [s, support.waves(s, 1), support.asList(delayed(s))]
        verifyLessThan(testCase, support.misfit(support.call(s), oracle.beamform(s)), 0.05);
    end
end

function testSimulateTakesBothSpeeds(testCase)
    support.fullSize(testCase);
    [x, z, point] = deal((-2:0.1:8) * 1e-3, (25:0.05:35) * 1e-3, [3e-3, 30e-3]);
    [rf, Setup] = tui.simulate('P4-1', point, 'SkullDepth', 6e-3, 'BoneSoundSpeed', [3000, 3700], ...
                               'TransmitElement', 1:6:96);
    imager = tui.Imager('P4-1', x, z, Setup, 'Backend', support.backend());
    [place, ~, peak] = support.spots(imager.reconstruct(rf), x, z, point);
    imager.set('BoneSoundSpeed', 3000);
    [~, ~, blurred] = support.warned(@() imager.reconstruct(rf));
    verifyLessThan(testCase, [norm(place - point), max(blurred(:))], [0.05e-3, 0.8 * peak]);
end

function testBothSpeedsPlaceTheWires(testCase)
    support.fullSize(testCase);
    for head = {'skull_anisotropic', 0.15e-3; 'temple_a', 0.25e-3}'
        [s, data] = support.lifelike(testCase, head{1});
        [wires, ~, id] = support.wires(s, data);
        support.record([head{1}, ': wire, width, mm'], 1e3 * [wires.Error, wires.Width]);
        verifyEqual(testCase, id, '');
        verifyLessThan(testCase, [wires.Error, wires.Width], [head{2}, 0.95e-3], head{1});
    end
end

function testRefineImagesPorousBone(testCase)
    support.fullSize(testCase);
    [s, data] = support.lifelike(testCase, 'diploe_a');
    plain = support.wires(support.with(s, 'NumberOfSurfaces', 0), data);
    for thickness = {4e-3, []}
        [wires, info, id, message] = support.wires(support.with(s, 'BoneThickness', thickness{1}), data);
        figures = [wires.Error, wires.Width, median(diff(info.Surfaces.Z, 1, 2))];
        support.record('diploe_a refined: wire, width, thickness, mm; gain', [1e3 * figures, wires.Peak - plain.Peak]);
        verifyLessThan(testCase, [figures(1:2), 6], [0.5e-3, 1.15e-3, wires.Peak - plain.Peak]);
        verifyEqual(testCase, {id, info.Surfaces.Found}, {'TUI:surfaceNotFound', [true, false]});
        verifySubstring(testCase, message, 'too shallow');
        verifySubstring(testCase, message, 'porous');
    end

    [s, data] = support.lifelike(testCase, 'diploe_a', -15:3:15);
    [before, after] = deal(support.wires(support.with(s, 'Refine', false), data), support.wires(s, data));
    support.record('the same from plane waves: wire, width, mm; gain over no Refine', ...
                   [1e3 * [after.Error, after.Width], after.Peak - before.Peak]);
    verifyLessThan(testCase, [after.Error, 3], [0.6e-3, after.Peak - before.Peak]);
end

function testRefineCostsASolidSkullNothing(testCase)
    support.fullSize(testCase);
    for head = {{'skull_curved'}, {'skull_shear'}, {'skull_anisotropic'}, {'temple_a'}, {'temple_a', -15:3:15}, ...
                {'skull_curved', -10:5:10}}
        [s, data] = support.lifelike(testCase, head{1}{:});
        before = support.wires(s, data);
        [after, ~, id] = support.wires(support.with(s, 'Refine', true), data);
        costs = [before.Peak - after.Peak, 1e3 * (after.Error - before.Error)];
        support.record([head{1}{1}, ': what Refine costs, dB and mm'], costs);
        verifyEqual(testCase, id, '');
        verifyLessThan(testCase, costs, [0.3, 0.15], head{1}{1});
    end
end

function testRefineFindsAKnownDelay(testCase)
    % The faces are told a delay that is not there, by way of a ripple, and Refine must take it out again.
    s = smallHead(testCase, 'Refine', true);
    data = support.recording(testCase, 'skull_curved');
    if support.isStandIn()
        s = support.with(s, 'TransmitElement', 41:56, 'RfData', data.rf(:, :, 41:56));
    end
    faces = support.trueFaces(data);
    ripple = @(x) 0.2e-3 * cos(2 * pi * x / 6e-3);
    faces.Z(:, 2) = faces.Z(:, 2) + ripple(faces.X);
    [refined, info] = support.call(support.with(s, 'Surfaces', faces));
    if ~support.isStandIn()
        middle = abs(info.Surfaces.X) < 6e-3;
        misfit = support.misfit(info.Surfaces.Delay(middle), ripple(info.Surfaces.X(middle)) * (1 / 1540 - 1 / 3200));
        support.record('a known delay, misfit', misfit);
        verifyLessThan(testCase, misfit, 0.4);
    end
    [~, onCpu] = support.call(support.with(s, 'Surfaces', faces, 'Backend', 'cpu'));
    verifyLessThan(testCase, [support.misfit(info.Surfaces.Delay, onCpu.Surfaces.Delay), 10e-9], ...
                   [0.02, std(info.Surfaces.Delay)]);

    % Given back, the delay is not measured again: these echoes would not bear one out.
    [again, infoAgain] = support.call(support.with(s, 'Surfaces', info.Surfaces));
    verifyEqual(testCase, {again, infoAgain.Surfaces}, {refined, info.Surfaces});
    [id, ~, ~, infoAgain] = support.warned(@() support.frame(0 * s.RfData));
    verifyEqual(testCase, {id, infoAgain.Surfaces.Delay}, {'TUI:droppedFrame', info.Surfaces.Delay});
end

function testRefineLeavesWhatHasNoSpeckleAlone(testCase)
    support.fullSize(testCase);
    [s, data] = support.lifelike(testCase, 'skull_curved', 0);
    [rf, Setup] = tui.simulate('P4-1', data.truth.wires, 'SkullDepth', 6e-3, 'NumberOfSamples', 700);
    points = setfield(support.with(s, 'RfData', rf), 'Setup', setfield(Setup, 'Backend', support.backend()));
    for s = [s, points]
        [id, message, ~, info] = support.warned(@() support.call(support.with(s, 'Refine', true, 'MediumX', 0)));
        verifyEqual(testCase, {id, any(info.Surfaces.Delay)}, {'TUI:doubtfulSurface', false});
        verifySubstring(testCase, message, 'speckle');
    end
end

function testAStaircaseIsSmoothed(testCase)
    support.fullSize(testCase);
    [s, data] = support.lifelike(testCase, 'skull_curved');
    faces = support.trueFaces(data);
    exact = support.wires(support.with(s, 'Surfaces', faces), data);
    faces.Z = round(faces.Z / 0.5e-3) * 0.5e-3;
    loss = @(length) exact.Peak - getfield(support.wires(support.with(s, 'Surfaces', faces, ...
                                                                      'SurfaceSmoothing', length), data), 'Peak');
    losses = arrayfun(loss, [0, 0.5e-3, 2e-3, 10e-3]);
    support.record('a staircase smoothed over 0, 0.5, 2 and 10 mm: loss in dB', losses);
    verifyLessThan(testCase, [6, losses(2:end)], [losses(1), 1.5, 1.5, 1.5]);
end

function testTheFirstFrameCanServeThemAll(testCase)
    s = smallHead(testCase);
    [first, info] = support.call(s);
    later = circshift(s.RfData, 4, 1);
    given = support.call(support.with(s, 'RfData', later, 'Surfaces', info.Surfaces));
    s.RfData = cat(4, s.RfData, later);
    [images, once] = support.call(support.with(s, 'SurfaceSearch', 'first'));
    verifyEqual(testCase, {images, once.Surfaces}, {cat(3, first, given), [info.Surfaces, info.Surfaces]});
    [~, every] = support.call(s);
    verifyLessThan(testCase, 0.2e-3, every.Surfaces(2).Z(:, 1) - every.Surfaces(1).Z(:, 1));
end

function testSuppliedSurfacesNeedNoRangeAndNoSearch(testCase)
    s = smallHead(testCase);
    [found, info] = support.call(s);
    searching = TUI_Main('status');
    verifyEqual(testCase, support.call(support.with(s, 'Surfaces', info.Surfaces)), found);
    supplied = TUI_Main('status');
    verifyLessThan(testCase, supplied.HostBytes + supplied.DeviceBytes, ...
                   searching.HostBytes + searching.DeviceBytes - 1e7);
    verifyEqual(testCase, support.frame(s.RfData, struct('Surfaces', [])), found);

    s = support.with(s, 'OuterDepthRange', [0, 1e-3], 'Surfaces', info.Surfaces);
    image = support.call(s);
    verifyLessThan(testCase, support.misfit(image, found), 1e-3);
    support.refuses(testCase, @() support.frame(s.RfData, struct('Surfaces', [])), 'TUI:value', 'leaves nothing');
    verifyEqual(testCase, support.frame(s.RfData), image);
end

function testTheSearchEndsWithTheRecord(testCase)
    % The record reaches 3 mm, and the default range 20.
    s = support.layered(16, 'CenterFrequency', 18e6, 'SamplingFrequency', 72e6, 'Surfaces', [], 'MediumX', 0, ...
                        'MediumZ', 2e-3, 'TransmitElement', 8, 'RfData', zeros(280, 16));
    held = zeros(1, 2);
    for k = 1:2
        support.warned(@() support.call(s));
        status = TUI_Main('status');
        held(k) = status.HostBytes + status.DeviceBytes;
        s.RfData = zeros(2000, 16);
    end
    verifyLessThan(testCase, held(1), held(2) / 4);
end

function testBadSettingsAreRefused(testCase)
    s = support.layered(3);
    faces = setfield(s.Setup.Surfaces, 'Delay', 0 * s.Setup.Surfaces.X + 1e-8);
    cases = {'BoneSoundSpeed', [3000, 3200, 3400], 'TUI:size', 'across along'
             'BoneSoundSpeed', [3000, 3.4], 'TUI:value', 'mm/us'
             'BoneSoundSpeed', [2000, 3400], 'TUI:value', 'factor'
             'BoneAnisotropyShape', -1, 'TUI:value', 'BoneAnisotropyShape'
             'Refine', 2, 'TUI:value', 'true or false'
             'SurfaceSearch', 'last', 'TUI:value', 'first'
             'SurfaceSmoothing', 2, 'TUI:value', 'millimetres'
             'Surfaces', setfield(faces, 'Delay', [1e-8, 0]), 'TUI:size', 'Delay'
             'Surfaces', setfield(faces, 'Delay', 1e6 * faces.Delay), 'TUI:value', 'microseconds'};
    for k = 1:size(cases, 1)
        support.refuses(testCase, @() support.call(support.with(s, cases{k, 1:2})), cases{k, 3:4});
    end
    verifyEqual(testCase, support.warned(@() support.call(support.with(s, 'BoneAnisotropyShape', 1))), ...
                'TUI:unusedField');
end
