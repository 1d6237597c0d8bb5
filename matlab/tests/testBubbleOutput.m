function tests = testBubbleOutput()
    % TESTBUBBLEOUTPUT  OutputType 'bubbles' gives the power, and what tui.localize finds in the filtered frames.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [iq, imager, places] = circling(counts, frames, strengths)
    % Bubbles that circle in water, under a row of elements or a matrix. places is [bubbles, axes, frames].
    probe = tui.probe(0.3e-3, counts, 2.5e6);
    turns = reshape(1:frames, 1, 1, []) * 0.7 + (1:3)';
    places = [-1.5, -0.4, 4; 1.2, 0.3, 5.5; -0.2, 0, 7.3] * 1e-3 + 0.4e-3 * [cos(turns), sin(turns) / 2, sin(turns)];
    [axes, steering] = deal({'MediumY', (-5:5) * 0.3e-3}, [0, 0]);
    if isscalar(counts)
        [places, axes, steering] = deal(places(:, [1, 3], :), {}, 0);
    end
    rng(1);
    [iq, Setup] = tui.simulate(probe, [places, repmat(strengths(:), 1, 1, frames)], 'Fs', 4e6, ...
                               'NumberOfSamples', 56, 'DemodulationFrequency', 2.5e6, ...
                               'TransmitDelays', tui.planeWaves(probe, steering));
    iq = iq + 0.08 * max(abs(iq(:))) * complex(support.noise(size(iq), 1), support.noise(size(iq), 2)) / ...
        std(reshape(support.noise(size(iq), 1), [], 1));
    imager = tui.Imager(probe, (-9:9) * 0.3e-3, (12:36) * 0.25e-3, Setup, axes{:}, 'OutputType', 'bubbles', ...
                        'ClutterFilter', 'none', 'MotionCorrection', 'none', 'Backend', support.backend());
end

function found = verifyAsLocalized(testCase, imager, iq, pixels, varargin)
    % pixels are x and z, and any other inputs go to tui.localize too.
    [id, message, image, info] = support.warned(@() imager.reconstruct(iq));
    verifyEqual(testCase, id, '', message);
    [~, again] = imager.reconstruct(iq);
    verifyEqual(testCase, again.Bubbles, info.Bubbles);
    restore = tui.internal.quietly('TUI:unusedField'); %#ok<NASGU>
    imager.set('OutputType', 'power');
    verifyEqual(testCase, image, imager.reconstruct(iq));
    imager.set('OutputType', 'filtered');
    [found, expected] = deal(info.Bubbles, tui.localize(imager.reconstruct(iq), pixels{:}, varargin{:}));
    imager.set('OutputType', 'bubbles');
    verifyEqual(testCase, found.Frame, expected.Frame);
    % A GPU fits in single precision.
    verifyEqual(testCase, found.Position, expected.Position, 'AbsTol', 1e-7);
    sizes = [expected.Amplitude, expected.Width];
    verifyEqual(testCase, [found.Amplitude, found.Width] ./ sizes, sizes ./ sizes, 'AbsTol', 1e-3);
end

function errors = misses(found, places)
    % How far each true bubble is from the nearest that was found in its frame.
    errors = zeros(size(places, 1), size(places, 3));
    for k = 1:numel(errors)
        [bubble, frame] = ind2sub(size(errors), k);
        errors(k) = min([Inf; vecnorm(found.Position(found.Frame == frame, :) - places(bubble, :, frame), 2, 2)]);
    end
end

function testAPlaneInAnyOrder(testCase)
    [iq, imager, places] = circling(24, 6, [1, 0.7, 0.5]);
    [x, z] = deal((-9:9) * 0.3e-3, (12:36) * 0.25e-3);
    found = verifyAsLocalized(testCase, imager, iq, {x, z});
    verifyLessThan(testCase, misses(found, places), 0.1e-3);
    verifyEqual(testCase, numel(found.Frame), 18);

    [z, x] = meshgrid(z, fliplr(x));
    imager.set('MediumX', x, 'MediumZ', z);
    verifyLessThan(testCase, misses(verifyAsLocalized(testCase, imager, iq, {x, z}), places), 0.1e-3);
    [x, z] = tui.sector((12:36) * 0.25e-3, (-12:12) * 0.05);
    imager.set('MediumX', x, 'MediumZ', z);
    verifyLessThan(testCase, misses(verifyAsLocalized(testCase, imager, iq, {x, z}), places), 0.1e-3);
end

function testAVolumeAndOneOfItsSlices(testCase)
    [iq, imager, places] = circling([14, 10], 3, [1, 0.8, 0.7]);
    [x, y, z] = deal((-9:9) * 0.3e-3, (-5:5) * 0.3e-3, (12:36) * 0.25e-3);
    found = verifyAsLocalized(testCase, imager, iq, {x, z}, 'MediumY', y);
    verifyLessThan(testCase, misses(found, places), 0.15e-3);
    imager.set('MediumY', 0);
    found = verifyAsLocalized(testCase, imager, iq, {x, z}, 'MediumY', 0);
    verifyEqual(testCase, unique([found.Position(:, 2), isnan(found.Width(:, 2))], 'rows'), [0, 1]);
end

function testNoiseThatIsUnevenOrHiddenHasTheSameRelief(testCase)
    % A low threshold lets much of the noise pass, so any other relief would give other bubbles.
    [iq, imager] = circling(24, 7, [1, 0.7, 0.5]);
    iq(:, :, :, 2) = 0;
    restore = tui.internal.quietly('TUI:droppedFrame'); %#ok<NASGU>
    [x, z] = deal((-22:22) * 0.15e-3, (20:68) * 0.15e-3);
    [across, down] = meshgrid(1:numel(x), 1:numel(z));
    % The beam has a slope, a step, a narrow tip, and gaps that are short and long. Or it is nothing but islands.
    isGap = ismember(down, [9:11, 30:36]) & across < 20 | ismember(across, [25:30, 33]) & down > 25;
    uneven = 1.05.^down .* (1 + 2 * (across > 30)) .* (abs(across - 23) < 2 + down) .* ~isGap;
    islands = mod(down, 12) < 3 & mod(across, 11) < 3 | down > 30 & across > 22;
    for gains = {uneven, double(islands)}
        imager.set('MediumX', x, 'MediumZ', z, 'Dir', repmat(gains{1}', 1, 1, 24), 'BubbleThreshold', []);
        verifyAsLocalized(testCase, imager, iq, {x, z});
        imager.set('BubbleThreshold', 1);
        found = verifyAsLocalized(testCase, imager, iq, {x, z}, 'Threshold', 1);
        verifyLessThan(testCase, 18, numel(found.Frame));
    end
end

function testAGpuFindsTheCpusBubbles(testCase)
    assumeTrue(testCase, strcmp(support.backend(), 'gpu'), 'it compares the back ends');
    for counts = {24, [14, 10]}
        [iq, imager] = circling(counts{1}, 3 + 37 * support.isRealGpu(), [1, 0.8, 0.7]);
        [~, own] = imager.reconstruct(iq);
        imager.set('Backend', 'cpu');
        [~, info] = imager.reconstruct(iq);
        verifyEqual(testCase, own.Bubbles.Frame, info.Bubbles.Frame);
        apart = max(vecnorm(own.Bubbles.Position - info.Bubbles.Position, 2, 2)) / (1540 / 2.5e6);
        support.record('wavelengths from the CPU''s bubbles', apart);
        verifyLessThan(testCase, apart, 0.01);
    end
end

function testAThresholdChangesWithNoUpload(testCase)
    [iq, imager] = circling(24, 6, [1, 0.45, 0.45]);
    [~, info] = imager.reconstruct(iq);
    verifyEqual(testCase, numel(info.Bubbles.Frame), 18);
    imager.set('BubbleThreshold', 21);
    [~, info] = imager.reconstruct(iq);
    verifyEqual(testCase, {info.Uploaded, info.Bubbles.Frame}, {false, (1:6)'});
    verifyAsLocalized(testCase, imager, iq, {(-9:9) * 0.3e-3, (12:36) * 0.25e-3}, 'Threshold', 21);
    imager.set('BubbleThreshold', 200);
    [~, info] = imager.reconstruct(iq);
    verifyEqual(testCase, size(info.Bubbles.Position), [0, 2]);
    verifyEqual(testCase, numel(tui.track(info.Bubbles, 500)), 0);
end

function testBlocksGiveEveryFrameOnce(testCase)
    % The last frame is past the whole blocks, and one was dropped.
    [iq, imager, places] = circling(24, 11, [1, 0.7, 0.5]);
    iq(:, :, :, 4) = 0;
    for step = [5, 2]
        imager.set('EnsembleLength', 5 + (step == 2), 'EnsembleStep', step);
        [id, ~, image, info] = support.warned(@() imager.reconstruct(iq));
        verifyEqual(testCase, id, 'TUI:droppedFrame');
        verifyEqual(testCase, [size(image, 3), size(info.BMode, 3), numel(info.ClutterOrder)], [2, 2, 2] + (step == 2));
        verifyEqual(testCase, info.Bubbles.Frame, reshape(repmat([1:3, 5:11], 3, 1), [], 1));
        errors = misses(info.Bubbles, places);
        verifyLessThan(testCase, errors(:, [1:3, 5:11]), 0.1e-3);
    end
end

function testAnOverflowAfterTheWholeBlocksIsRefused(testCase)
    [iq, imager] = circling(24, 7, [1, 0.7, 0.5]);
    iq(:, :, :, end) = iq(:, :, :, end) / max(abs(iq(:))) * 1e38;
    imager.set('EnsembleLength', 5);
    support.refuses(testCase, @() imager.reconstruct(iq), 'TUI:value', 'over 3e38');
end

function testUnderASkullThatMoves(testCase)
    support.fullSize(testCase);
    vessel = struct('Path', [-2, 12; 2, 16] * 1e-3, 'Radius', 10e-6, 'Speed', 0.05, 'Bubbles', 1, 'Strength', 0.3);
    [iq, imager] = support.movingHead('Vessels', vessel, 'Motion', (0:149)' / 149 * [0.2e-3, 0.2e-3, 0]);
    [x, z] = deal((-20:20) * 0.25e-3, (36:76) * 0.25e-3);
    imager.set('MediumX', x, 'MediumZ', z, 'OutputType', 'bubbles');
    found = verifyAsLocalized(testCase, imager, iq, {x, z});
    aside = abs((found.Position - [0, 14e-3]) * [1; -1] / sqrt(2));
    verifyLessThan(testCase, [median(aside), 100], [50e-6, numel(aside)]);

    imager.set('EnsembleLength', 64);
    [image, info] = imager.reconstruct(iq);
    verifyEqual(testCase, [size(image, 3), numel(info.Surfaces)], [2, 2]);
    imager.set('Surfaces', info.Surfaces);
    [~, again] = imager.reconstruct(iq);
    verifyLessThan(testCase, 140, [max(info.Bubbles.Frame), max(again.Bubbles.Frame)]);
end

function testALongBlockHasTheNoiseOfEachPart(testCase)
    % These are more parts than are searched at a time, and the noise doubles in the middle.
    support.fullSize(testCase);
    [iq, imager] = circling(24, 330, [1, 0.8, 0.7]);
    iq(:, :, :, 199:end) = 2 * iq(:, :, :, 199:end);
    [x, z] = deal((-128:128) * 0.1e-3, (20:275) * 0.04e-3);
    imager.set('MediumX', x, 'MediumZ', z);
    found = verifyAsLocalized(testCase, imager, iq, {x, z});
    verifyEqual(testCase, median(accumarray(found.Frame, 1)), 3);
end

function testWhatCannotBeSearchedIsRefused(testCase)
    [iq, imager] = circling(24, 6, [1, 1, 1]);
    imager.set('EnsembleLength', 2, 'EnsembleStep', 3);
    support.refuses(testCase, @() imager.reconstruct(iq), 'TUI:value', 'EnsembleStep', '''bubbles''');
    imager.set('EnsembleLength', [], 'EnsembleStep', [], 'BubbleThreshold', -1);
    support.refuses(testCase, @() imager.reconstruct(iq), 'TUI:value', 'BubbleThreshold');
    imager.set('BubbleThreshold', [], 'MediumX', [0, 1e-3]);
    support.refuses(testCase, @() imager.reconstruct(iq), 'TUI:size', '''bubbles''', '3 rows and 3 columns');
    imager.set('MediumX', support.uniform([6, 6], 1) * 1e-3, 'MediumZ', 4e-3 + support.uniform([6, 6], 2) * 1e-3);
    support.refuses(testCase, @() imager.reconstruct(iq), 'TUI:value', 'MediumX and MediumZ are scattered');
end
