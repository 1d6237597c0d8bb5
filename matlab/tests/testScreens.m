function tests = testScreens()
    % TESTSCREENS  Delay screens within the bone: their times, and their measurement from bubbles.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function s = bubblesUnderARoughBone(varargin)
    % The faces are given without the delay that the echoes have come through. It costs a point about 7 dB.
    [probe, x] = deal(tui.probe(0.3e-3, 48, 2.5e6), (-12:0.2:12)' * 1e-3);
    faces = struct('X', x, 'Z', [3e-3, 6e-3] + 0.03 * x, 'Delay', 70e-9 * (cos(x / 0.7e-3) + cos(x / 1.1e-3)));
    record = @(points) tui.simulate(probe, points, 'Surfaces', faces, 'NumberOfSamples', 440, varargin{:}, ...
                                    'TransmitDelays', tui.planeWaves(probe, [-0.1, 0, 0.1]));
    bubbles = [-6e-3, 13e-3] + [12e-3, 16e-3] .* support.uniform([5, 2, 12], 1);
    [rf, Setup] = record(bubbles);
    s = support.with(support.scene(48), 'ElementX', probe.ElementX, 'MediumX', (-4:4) * 0.1e-3, ...
                     'MediumZ', 22e-3 + (-3:3) * 0.1e-3, 'RfData', rf);
    s.Setup = Setup;
    s = support.with(s, 'Backend', support.backend(), 'OutputType', 'power', 'Refine', true, ...
                     'Surfaces', rmfield(faces, 'Delay'));
    s.Faces = faces;
    s.Point = record([0, 22e-3]);
end

function level = peak(s, surfaces)
    s = support.with(s, 'RfData', s.Point, 'OutputType', 'single', 'Refine', false, 'Surfaces', surfaces);
    [~, ~, image] = support.warned(@() support.call(s));
    level = 20 * log10(double(max(image(:))));
end

function testEachScreenIsReadBetweenTheCrossingAndTheElement(testCase)
    % A ramp on the face tells where each ray crosses it. The screens are planes, which are interpolated exactly.
    plane = support.layered(5, 'ElementX', (-4:2:4) * 1e-3, 'MediumZ', (10:4:22) * 1e-3, 'OutputType', 'times');
    volume = support.volume([3, 2], 'ProcessingType', 2, 'BoneSoundSpeed', 3200, 'OutputType', 'times', ...
                            'MediumZ', (10:4:22) * 1e-3);
    [x, y] = ndgrid((-20:20) * 1e-3);
    volume.Setup.Surfaces = struct('X', x(:, 1), 'Y', y(1, :), 'Z', cat(3, 3e-3 + 0.05 * x, 6e-3 + 0.1 * y));
    for row = {plane, plane.Setup.Surfaces.X, plane.ElementX, 2
               volume, x - 2 * y, volume.ElementX - 2 * volume.Setup.ElementY, 3}'
        [s, ramp, elements, pages] = row{:};
        with = @(field, values) support.with(s, 'Surfaces', setfield(s.Setup.Surfaces, field, values));
        times = @(field, values) double(support.call(with(field, values)));
        plain = times('Delay', 0 * ramp);
        crossings = reshape(times('Delay', 1e-4 * ramp) - plain, [], numel(elements)) / 1e-4;
        for slopes = {1e-4, [1e-4, 0, -3e-4]}
            shares = (1:numel(slopes{1})) / (numel(slopes{1}) + 1);
            expected = sum(slopes{1}) * crossings + sum(slopes{1} .* shares) * (elements - crossings);
            found = times('Screens', ramp .* reshape(slopes{1}, [ones(1, pages - 1), numel(shares)])) - plain;
            verifyEqual(testCase, found(:), expected(:), 'AbsTol', 0.05e-9);
        end
    end
end

function testBubblesGiveTheScreens(testCase)
    s = bubblesUnderARoughBone();
    [power, info] = support.call(s);
    levels = [peak(s, s.Setup.Surfaces), peak(s, info.Surfaces)] - peak(s, s.Faces);
    support.record('a point under a rough bone, before and after its bubbles: dB', levels);
    verifyLessThan(testCase, [levels(1), -0.7], [-5, levels(2)]);
    verifyEqual(testCase, size(info.Surfaces.Screens), [numel(info.Surfaces.X), 3]);

    % Given back, they are used as they are, whatever Refine says.
    [again, infoAgain] = support.call(support.with(s, 'Surfaces', info.Surfaces));
    verifyEqual(testCase, {again, infoAgain.Surfaces, infoAgain.Quality.Coherence}, {power, info.Surfaces, NaN});
    [onCpu, infoOnCpu] = support.call(support.with(s, 'Backend', 'cpu'));
    verifyLessThan(testCase, support.misfit(power, onCpu), 0.05);
    verifyLessThan(testCase, support.misfit(info.Surfaces.Delay, infoOnCpu.Surfaces.Delay), 0.05);
end

function testEveryFilterAndSignalServes(testCase)
    support.fullSize(testCase);
    for row = {{}, {'ClutterFilter', 'svd', 'ClutterOrder', 1}
               {}, {'ClutterFilter', 'svd', 'ClutterOrder', [1, 10]}
               {}, {'ClutterFilter', 'highpass', 'ClutterCutoff', 40, 'FrameRate', 500, 'OutputType', 'filtered'}
               {'DemodulationFrequency', 2.5e6}, {'ClutterFilter', 'svd', 'ClutterOrder', 1}}'
        s = bubblesUnderARoughBone(row{1}{:});
        [~, info] = support.call(support.with(s, 'RefineFrom', 'flow', row{2}{:}));
        verifyLessThan(testCase, peak(s, s.Faces) - 1, peak(s, info.Surfaces(1)), row{2}{2});
    end
end

function testWithNoFlowNothingIsFittedToTheNoise(testCase)
    support.fullSize(testCase);
    s = bubblesUnderARoughBone();
    still = s.RfData(:, :, :, 1);
    for seed = 1:4
        s.RfData = still + single(support.noise(size(s.RfData), seed)) * (1e-6 * max(still(:)));
        [~, ~, ~, info] = support.warned(@() support.call(support.with(s, 'RefineFrom', 'flow')));
        verifyEqual(testCase, {any(info.Surfaces.Delay), size(info.Surfaces.Screens, 2)}, {false, 0});
    end
    % By default the tissue then has its turn.
    [~, ~, ~, auto] = support.warned(@() support.call(s));
    [~, ~, ~, tissue] = support.warned(@() support.call(support.with(s, 'RefineFrom', 'tissue')));
    verifyEqual(testCase, {auto.Surfaces, auto.Power}, {tissue.Surfaces, tissue.Power});
end

function testBubblesInAVolume(testCase)
    support.fullSize(testCase);
    h = support.roughHead(1, 0.3e-3, 1e-3, 0.18, 9);
    imager = tui.Imager(h.Probe, 0, 30e-3, h.Setup, 'OutputType', 'power', 'Refine', true, ...
                        'Backend', support.backend());
    [~, info] = imager.reconstruct(h.Iq);
    [z, x, y] = ndgrid((-0.6:0.15:0.6) * 1e-3, (-1.2:0.4:1.2) * 1e-3, (-1.2:0.4:1.2) * 1e-3);
    imager.set('MediumX', x(:) + h.Points(:, 1)', 'MediumY', y(:) + h.Points(:, 2)', ...
               'MediumZ', z(:) + h.Points(:, 3)', 'OutputType', 'single', 'Refine', false);
    levels = [];
    for surfaces = {h.Faces, rmfield(h.Faces, 'Delay'), info.Surfaces}
        imager.set('Surfaces', surfaces{1});
        levels(end + 1) = mean(20 * log10(double(max(imager.reconstruct(h.PointIq))))); %#ok<AGROW>
    end
    support.record('points under a rough screen, before and after its bubbles: dB', levels(2:3) - levels(1));
    verifyLessThan(testCase, [5.5, 5], [levels(1) - levels(2), levels(3) - levels(2)]);
end

function testBadSettingsAreRefused(testCase)
    s = support.layered(3);
    [faces, some] = deal(s.Setup.Surfaces, 1e-8 + 0 * s.Setup.Surfaces.X);
    cases = {{'Refine', 'yes'}, 'TUI:value', '''auto'', true or false'
             {'RefineFrom', 'blood'}, 'TUI:value', '''flow'''
             {'Refine', true, 'RefineFrom', 'flow'}, 'TUI:value', 'OutputType'
             {'Surfaces', setfield(faces, 'Screens', [some, some]')}, 'TUI:size', 'Screens'
             {'Surfaces', setfield(faces, 'Screens', [some, some, some, some])}, 'TUI:tooLarge', 'Screens'
             {'Surfaces', setfield(faces, 'Screens', 1e6 * some)}, 'TUI:value', 'microseconds'
             {'Surfaces', setfield(faces, 'Screens', NaN * some)}, 'TUI:value', 'Screens'};
    for k = 1:size(cases, 1)
        support.refuses(testCase, @() support.call(support.with(s, cases{k, 1}{:})), cases{k, 2:3});
    end
    warnings = cellfun(@(pairs) support.warned(@() support.call(support.with(s, 'RefineFrom', 'flow', pairs{:}))), ...
                       {{'Refine', 'AUTO'}, {'Refine', false}}, 'UniformOutput', false);
    verifyEqual(testCase, warnings, {'', 'TUI:unusedField'});
end
