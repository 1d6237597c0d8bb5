function tests = testSums()
    % TESTSUMS  The sums before they are summed, and the beamformers that are made of them.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function scenes = kinds()
    % The noise differs between traces (t, r) and (r, t), so folding them would show. 19 transmits are several groups.
    s = support.layered(19, 'OutputType', 'complex', 'MediumX', (-8:8) * 0.41e-3);
    scenes = [s, support.with(support.oneSpeed(s), 'Window', 'hann'), support.waves(s, 1)];
end

function verifyKept(testCase, s, keep, dimension)
    kept = support.call(support.with(s, 'Keep', keep));
    count = size(s.RfData, dimension);
    verifyEqual(testCase, size(kept), [numel(s.MediumZ), numel(s.MediumX), count]);
    misfits = support.misfit(sum(kept, 3), support.call(s));
    for k = [1, ceil(count / 2), count]
        shape = [1, 1, 1];
        shape(dimension) = count;
        alone = support.frame(s.RfData .* reshape((1:count) == k, shape));
        misfits(end + 1) = support.misfit(kept(:, :, k), alone); %#ok<AGROW>
    end
    support.record([keep, ' kept: their sum, and the worst of them alone'], [misfits(1), max(misfits(2:end))]);
    verifyLessThan(testCase, misfits, tolerance());
end

function bound = tolerance()
    % A GPU's sums are half precision.
    bound = 1e-5 + 2e-3 * strcmp(support.backend(), 'gpu');
end

function testKeptTransmitsAddUpAndEachIsItsOwnImage(testCase)
    for s = kinds()
        verifyKept(testCase, s, 'transmits', 3);
    end
end

function testKeptReceiversAddUpAndEachIsItsOwnImage(testCase)
    for s = kinds()
        verifyKept(testCase, s, 'receivers', 2);
    end
end

function testKeptFramesAndEnvelopes(testCase)
    % 19 frames are more than a batch, and end in half a pair.
    s = support.waves(support.layered(5, 'OutputType', 'complex', 'MediumX', (0:4) * 1e-3), 19);
    s.RfData = s.RfData .* reshape(10.^mod(1:19, 4), 1, 1, 1, []);
    for keep = {'transmits', 3; 'receivers', 5}'
        [kept, info] = support.call(support.with(s, 'Keep', keep{1}));
        verifyEqual(testCase, {size(kept), numel(info.Surfaces)}, {[37, 5, keep{2}, 19], 19});
        for frame = [1, 16, 19]
            support.isAsAlone(testCase, kept(:, :, :, frame), support.frame(s.RfData(:, :, :, frame)));
        end
        envelopes = support.call(support.with(s, 'Keep', keep{1}, 'OutputType', 'single'));
        verifyLessThan(testCase, support.misfit(envelopes, abs(kept)), 1e-6);
    end
end

function verifyAlgebra(testCase, s, share, loading)
    values = support.call(support.with(s, 'Keep', 'receivers'));
    [~, info] = support.call(support.with(s, 'OutputType', 'times'));
    rules = {'coherence', {'OutputType', 'coherence'}; 'cf', {'Beamformer', 'cf'}; 'dmas', {'Beamformer', 'dmas'}
             'mv', {'Beamformer', 'mv', 'SubarrayLength', share, 'DiagonalLoading', loading}};
    if isempty(share)
        [share, loading] = deal(0.5, 0.01);
    end
    misfits = zeros(1, 4);
    for k = 1:4
        expected = oracle.reduce(values, info.Weights ~= 0, rules{k, 1}, share, loading);
        misfits(k) = support.misfit(support.call(support.with(s, rules{k, 2}{:})), expected);
    end
    support.record('coherence, cf, dmas and mv against plain algebra', misfits);
    verifyLessThan(testCase, misfits, tolerance());
end

function testTheBeamformersAreThePlainAlgebraOfTheKeptReceivers(testCase)
    scenes = kinds();
    verifyAlgebra(testCase, scenes(1), [], []);
    verifyAlgebra(testCase, scenes(2), 0.3, 0.1);
    verifyAlgebra(testCase, scenes(3), 1, 0.01);
    % Some pixels lie outside the record, and some have no receiver.
    weights = 50 * max(0, support.noise([17, 37, 19], 3)) .* ((1:37) ~= 20);
    verifyAlgebra(testCase, support.with(scenes(1), 'Dir', weights, 'StartTime', 6e-6), 0.01, 1e-3);
end

function testTheyHoldOnEchoesThatAreNearlyCoherent(testCase)
    % There the covariance is close to singular.
    support.fullSize(testCase);
    s = support.with(support.head(support.recording(testCase, 'skull_curved')), 'OutputType', 'complex', ...
                     'MediumX', (-10:10) * 0.1e-3, 'MediumZ', 32e-3 + (-10:10) * 0.1e-3);
    [~, info] = support.call(s);
    verifyAlgebra(testCase, support.with(s, 'Surfaces', info.Surfaces), [], []);
end

function testCoherenceIsOneInStepAndZeroInSilence(testCase)
    quiet = tui.internal.quietly('TUI:noElementY'); %#ok<NASGU>
    s = support.scene(8, 'ElementX', zeros(1, 8), 'AcceptanceAngle', pi / 2, 'OutputType', 'coherence');
    s.RfData = int32(repmat(s.RfData(:, 1, 1), 1, 8, 8));
    verifyEqual(testCase, support.call(s), ones(37, 23, 'single'), 'AbsTol', single(1e-5));
    s = support.with(s, 'OutputType', 'complex');
    plain = support.call(s);
    for name = {'cf', 'dmas', 'mv'}
        verifyLessThan(testCase, support.misfit(support.call(support.with(s, 'Beamformer', name{1})), plain), 3e-3);
        verifyEqual(testCase, nnz(support.frame(0 * s.RfData)), 0);
        for factor = [1e-20, 1e20]
            verifyLessThan(testCase, support.misfit(double(support.frame(double(s.RfData) * factor)) / factor, ...
                                                    plain), 3e-3);
        end
    end
end

function testSubarraysRunAlongTheArrayHoweverItIsListed(testCase)
    s = support.scene(9, 'Beamformer', 'mv', 'OutputType', 'complex');
    order = [4, 9, 1, 7, 2, 5, 8, 3, 6];
    shuffled = support.with(s, 'ElementX', s.ElementX(order), 'RfData', s.RfData(:, order, order));
    verifyLessThan(testCase, support.misfit(support.call(shuffled), support.call(s)), 0.01);
end

function testABeamformerServesKeptTransmitsAndDoppler(testCase)
    s = support.waves(support.layered(9, 'OutputType', 'complex', 'Beamformer', 'dmas'), 4);
    images = support.call(s);
    alone = support.frame(s.RfData .* reshape([0, 1, 0], 1, 1, 3));
    kept = support.call(support.with(s, 'Keep', 'transmits'));
    verifyLessThan(testCase, support.misfit(reshape(kept(:, :, 2, :), size(alone)), alone), tolerance());
    power = support.call(support.with(s, 'OutputType', 'power', 'ClutterFilter', 'none'));
    verifyLessThan(testCase, support.misfit(power, mean(abs(images).^2, 3)), 1e-5);
end

function testWhatEachDoesToWiresAndACyst(testCase)
    support.fullSize(testCase);
    data = support.recording(testCase, 'skull_curved');
    s = support.with(support.head(data), 'MediumX', (-120:130) * 0.1e-3, 'MediumZ', (120:307) * 0.15e-3);
    [~, info] = support.call(s);
    figures = zeros(0, 4);
    for name = {'das', 'cf', 'dmas', 'mv'}
        image = support.call(support.with(s, 'Surfaces', info.Surfaces, 'Beamformer', name{1}));
        m = tui.measure(image, s.MediumX, s.MediumZ, 'Points', data.truth.wires, 'Inside', data.truth.cyst);
        figures(end + 1, :) = [1e3 * [mean(m.Width(:, 1)), max(max(abs(m.Position - data.truth.wires)))], ...
                               m.GCNR, m.Contrast]; %#ok<AGROW>
    end
    support.record('das, cf, dmas and mv: mean width and worst place in mm, gCNR, contrast in dB', figures);
    verifyLessThan(testCase, figures(2:end, 1), figures(1, 1));
    verifyLessThan(testCase, figures(:, 2), [0.1; 0.1; 0.1; 0.3]);
end

function testCombinationsThatAreRefused(testCase)
    s = support.waves(support.scene(3), 3);
    cases = {{'Keep', 'frames'}, 'TUI:value', {'''transmits''', '''receivers'''}
             {'Keep', 'receivers', 'Beamformer', 'cf'}, 'TUI:value', {'Setup.Keep', 'Setup.Beamformer'}
             {'Keep', 'receivers', 'OutputType', 'coherence'}, 'TUI:value', {'Setup.Keep', '''coherence'''}
             {'Keep', 'transmits', 'OutputType', 'power'}, 'TUI:value', {'Setup.Keep', 'Doppler'}
             {'Beamformer', 'capon'}, 'TUI:value', {'''mv'''}
             {'Beamformer', 'mv', 'SubarrayLength', 32}, 'TUI:value', {'SubarrayLength', 'share'}
             {'Beamformer', 'mv', 'DiagonalLoading', 0}, 'TUI:value', {'DiagonalLoading', '0.0001'}};
    for row = cases'
        support.refuses(testCase, @() support.call(support.with(s, row{1}{:})), row{2}, row{3}{:});
    end
    support.refuses(testCase, @() support.call(support.scene(600, 'TransmitElement', 1, 'Beamformer', 'mv')), ...
                    'TUI:tooLarge', '300 elements', 'SubarrayLength');
end

function testFieldsThatHaveNoEffectWarnOnUpload(testCase)
    [plain, layered] = deal(support.scene(3), support.layered(3));
    cases = {plain, {'OutputType', 'complex', 'ClutterFilter', 'svd'}, 'ClutterFilter'
             plain, {'DiagonalLoading', 0.1}, 'DiagonalLoading'
             plain, {'OutputType', 'coherence', 'Beamformer', 'mv'}, 'Beamformer'
             plain, {'OutputType', 'times', 'Keep', 'transmits'}, 'Keep'
             plain, {'Dir', ones(23, 37, 3), 'Window', 'hann'}, 'Window'
             plain, {'FNumber', 1, 'AcceptanceAngle', 1}, 'AcceptanceAngle'
             plain, {'BoneSoundSpeed', 3200}, 'BoneSoundSpeed'
             layered, {'NumberOfSurfaces', 0}, 'Surfaces'
             layered, {'TravelTimes', 1e-6}, 'TravelTimes'};
    for row = cases'
        s = support.with(row{1}, row{2}{:});
        [id, message] = support.warned(@() support.call(s));
        verifyEqual(testCase, {id, support.warned(@() support.call(s, 0))}, {'TUI:unusedField', ''}, row{3});
        verifySubstring(testCase, message, ['Setup.', row{3}]);
    end
    for s = [layered, support.with(plain, 'LenseThickness', 0, 'NumberOfSurfaces', 0, 'FrameRate', 100)]
        verifyEqual(testCase, support.warned(@() support.call(s)), '');
    end
end
