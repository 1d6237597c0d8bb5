function tests = testMotion()
    % TESTMOTION  The head's motion is measured and undone, and the clutter filter chooses its order for what is left.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function verifyMotion(testCase, name, found, truth, places)
    errors = support.motionErrors(found, truth, places);
    support.record([name, ': errors of the motion across the beam and along it, in um'], 1e6 * errors);
    verifyLessThan(testCase, errors, [30e-6, 10e-6], name);
end

function value = likeness(one, other)
    % The real part of two complex images' correlation, so the phase counts.
    value = double(real(one(:)' * other(:)) / norm(one(:)) / norm(other(:)));
end

function [image, info] = silently(testCase, imager, iq)
    [id, message, image, info] = support.warned(@() imager.reconstruct(iq));
    verifyEqual(testCase, id, '', message);
end

function testDriftsOfTwoMillimetresAndTwoDegrees(testCase)
    support.fullSize(testCase);
    tissue = [[-16e-3, 12e-3] + support.uniform([1500, 2], 3) .* [32e-3, 30e-3], support.noise([1500, 1], 4) / 3000];
    delays = tui.planeWaves('P4-1', [-6, 0, 6] * pi / 180);
    for last = [2e-3, 0, 0; 0, 2e-3, 0; -1.4e-3, 1.4e-3, 2 * pi / 180]'
        rng(1);
        motion = (0:19)' / 19 * last';
        [iq, Setup] = tui.simulate('P4-1', tissue, 'SkullDepth', 6e-3, 'TransmitDelays', delays, 'Motion', motion, ...
                                   'Fs', 4e6, 'DemodulationFrequency', 2.5e6, 'Noise', 1e-3);
        imager = tui.Imager('P4-1', (-16:16) * 0.5e-3, (60:140) * 0.25e-3, Setup, 'OutputType', 'power', ...
                            'Backend', support.backend());
        [~, info] = silently(testCase, imager, iq);
        verifyMotion(testCase, ['a drift to ', mat2str(last', 2)], info.Motion, motion, ...
                     [-8, 15; 8, 15; 0, 25; -8, 35; 8, 35] * 1e-3);
    end
end

function testASubApertureIsAProbeThatSlides(testCase)
    support.fullSize(testCase);
    for name = {'skull_curved', 'temple_a', fullfile('heads', 'temporal_a'), fullfile('heads', 'temporal_c')}
        data = support.recording(testCase, name{1});
        data.tx_element = 1:96;
        [s, steps] = deal(support.lifelike(testCase, data), 0:7);
        delays = sind([-6; 0; 6]) * s.ElementX(1:64) / data.c_skin;
        delays = delays - min(delays, [], 2);
        frame = @(step) {support.compound(data.rf(:, 12 + step + (1:64), 12 + step + (1:64)), data.fs, delays)};
        frames = arrayfun(frame, steps);
        s = support.with(support.without(s, 'TransmitElement'), 'TransmitDelays', delays, ...
                         'RfData', cat(4, frames{:}), 'ElementX', s.ElementX(17:80), 'ElementZ', s.ElementZ(17:80), ...
                         'MotionCorrection', 'rigid', 'MediumX', (-12:12) * 0.5e-3, 'MediumZ', (80:160) * 0.25e-3);
        [~, ~, ~, info] = support.warned(@() support.call(s));
        verifyTrue(testCase, ~any(strcmp({info.Warnings.Identifier}, 'TUI:motion')));
        verifyMotion(testCase, name{1}, info.Motion, steps' * [-diff(s.ElementX(1:2)), 0, 0], ...
                     [-6, 20; 6, 20; 0, 30; -6, 40; 6, 40] * 1e-3);
    end
end

function testFramesComeBackPhaseAndAll(testCase)
    motion = (0:5)' / 5 * [0.5e-3, 0.3e-3, 0.01];
    [iq, imager, surfaces] = support.movingHead('Motion', motion);
    imager.set('OutputType', 'filtered', 'ClutterFilter', 'none', 'Surfaces', surfaces);
    [frames, info] = silently(testCase, imager, iq);
    verifyMotion(testCase, 'a small head', info.Motion, motion, [-4, 9; 4, 9; -4, 19; 4, 19] * 1e-3);
    verifyLessThan(testCase, 0.9, likeness(frames(:, :, 1), frames(:, :, end)));

    % Other outputs are moved only on request.
    imager.set('OutputType', 'complex', 'ClutterFilter', []);
    [frames, info] = silently(testCase, imager, iq(:, :, :, [1, 3]));
    verifyTrue(testCase, ~isfield(info, 'Motion'));
    verifyLessThan(testCase, likeness(frames(:, :, 1), frames(:, :, 2)), 0);
    imager.set('MotionCorrection', 'rigid');
    frames = silently(testCase, imager, iq(:, :, :, [1, 3]));
    verifyLessThan(testCase, 0.95, likeness(frames(:, :, 1), frames(:, :, 2)));
end

function testOtherPixelsAndMedia(testCase)
    support.fullSize(testCase);
    motion = (0:7)' / 7 * [0.2e-3, 0.2e-3, 0];
    [x, z] = deal((-16:16) * 0.25e-3, (36:76) * 0.25e-3);
    [listX, listZ] = meshgrid(x, z);
    map = struct('X', [-0.02, 0.02], 'Z', [0, 0.03], 'Speed', 1540 * ones(2));
    trials = {{}, {'MediumX', listX, 'MediumZ', listZ}
              {'SkullDepth', []}, {}
              {'SkullDepth', [], 'SoundSpeedMap', map}, {}};
    for trial = trials'
        [iq, imager] = support.movingHead('Motion', motion, trial{1}{:});
        imager.set('OutputType', 'filtered', 'ClutterFilter', 'none', 'EnsembleLength', 2, trial{2}{:});
        [frames, info] = silently(testCase, imager, iq);
        verifyMotion(testCase, 'other pixels and media', info.Motion, motion, [-4, 9; 4, 9; -4, 19; 4, 19] * 1e-3);
        verifyLessThan(testCase, 0.9, likeness(frames(:, :, 1), frames(:, :, end)));
    end
end

function testTheBrainPulsesInAStillSkull(testCase)
    support.fullSize(testCase);
    motion = sin((0:39)' / 8) * [0.05e-3, 0.15e-3, 0];
    [iq, imager, truth] = support.movingHead('BrainMotion', motion);
    imager.set('OutputType', 'filtered', 'ClutterFilter', 'none', 'EnsembleLength', 10);
    [frames, info] = silently(testCase, imager, iq);
    verifyMotion(testCase, 'a brain that pulses', info.Motion, motion, [-4, 9; 4, 9; -4, 19; 4, 19] * 1e-3);
    verifyLessThan(testCase, 0.95, likeness(frames(:, :, 1), frames(:, :, 13)));
    depths = arrayfun(@(own) interp1(own.X, own.Z(:, 1), 0), info.Surfaces);
    verifyLessThan(testCase, abs(depths - interp1(truth.X, truth.Z(:, 1), 0)), 0.03e-3);
end

function testTheSkullsCorrectionGoesWithTheHead(testCase)
    support.fullSize(testCase);
    [iq, imager, truth] = support.movingHead('Motion', (0:19)' / 19 * [1.5e-3, 0.5e-3, 0], 'SkullTilt', 0.1);
    imager.set('OutputType', 'filtered', 'ClutterFilter', 'none', 'EnsembleLength', 2, 'Surfaces', truth);
    [~, info] = silently(testCase, imager, iq);
    [last, x] = deal(info.Surfaces(end - 1), (-3:3)' * 1e-3);
    verifyEqual(testCase, interp1(last.X, last.Z, x + 1.5e-3 * 18 / 19), ...
                interp1(truth.X, truth.Z, x) + 0.5e-3 * 18 / 19, 'AbsTol', 0.02e-3);
end

function testAReferenceKeepsARunInOnePlace(testCase)
    motion = (0:5)' / 5 * [0.3e-3, 0.2e-3, 0];
    [iq, imager, surfaces] = support.movingHead('Motion', motion);
    imager.set('OutputType', 'filtered', 'ClutterFilter', 'none', 'Surfaces', surfaces);
    [first, info] = silently(testCase, imager, iq(:, :, :, 1:3));
    [~, alone] = silently(testCase, imager, iq(:, :, :, 4:6));
    verifyEqual(testCase, alone.Motion(1, :), [0, 0, 0]);

    % A reference is plain data, which can be stored.
    [folder, leave] = support.scratch(); %#ok<ASGLU>
    reference = info.MotionReference;
    save(fullfile(folder, 'reference.mat'), 'reference', '-v7');
    stored = load(fullfile(folder, 'reference.mat'));
    imager.set('MotionReference', stored.reference);
    [later, info] = silently(testCase, imager, iq(:, :, :, 4:6));
    verifyMotion(testCase, 'a later call', info.Motion, motion(4:6, :), [-4, 9; 4, 9; -4, 19; 4, 19] * 1e-3);
    verifyLessThan(testCase, 0.95, likeness(first(:, :, 1), later(:, :, 3)));
    verifyEqual(testCase, {info.Uploaded, info.MotionReference}, {false, reference});

    refuse = @(value, varargin) support.refuses(testCase, @() imaged(imager, iq, 'MotionReference', value), ...
                                                varargin{:});
    refuse(3, 'TUI:class', 'MotionReference', 'Info.MotionReference');
    refuse(setfield(reference, 'Echoes', reference.Echoes(1:9)), 'TUI:value', 'MotionReference', 'another kind');
    refuse(setfield(reference, 'Echoes', NaN * reference.Echoes), 'TUI:value', 'MotionReference.Echoes');
end

function image = imaged(imager, iq, varargin)
    imager.set(varargin{:});
    image = imager.reconstruct(iq);
end

function testAJumpOutOfThePlaneWarns(testCase)
    support.fullSize(testCase);
    [iq, imager] = support.movingHead('NumberOfFrames', 20);
    % Another plane has another brain under much the same skull.
    other = [[-9e-3, 8e-3] + support.uniform([800, 2], 5) .* [18e-3, 14e-3], support.noise([800, 1], 6) / 2000];
    probe = tui.probe(0.3e-3, 32, 2.5e6);
    iq(:, :, :, 13:20) = tui.simulate(probe, other, 'SkullDepth', 3e-3, 'Fs', 4e6, 'DemodulationFrequency', 2.5e6, ...
                                      'TransmitDelays', tui.planeWaves(probe, [-5, 5] * pi / 180), 'Noise', 3e-4, ...
                                      'SkullEcho', [3, -1.8], 'NumberOfSamples', size(iq, 1), 'NumberOfFrames', 8);
    imager.set('OutputType', 'power');
    [id, message, ~, info] = support.warned(@() imager.reconstruct(iq));
    verifyEqual(testCase, {id, isnan(info.Motion)}, {'TUI:motion', repmat((1:20)' > 12, 1, 3)});
    verifySubstring(testCase, message, '8 of 20 frames, first in frame 13');
end

function vessel = slanted(varargin)
    vessel = struct('Path', [-1.5, 11; 1.5, 17] * 1e-3, 'Radius', 0.3e-3, 'Speed', 0.06, 'Strength', 0.03, varargin{:});
end

function testAStillHeadIsUnchanged(testCase)
    [iq, imager] = support.movingHead('Vessels', slanted(), 'NumberOfFrames', 48 - 40 * support.isStandIn());
    for output = {'power', 'velocity', 'filtered'}
        corrected = imaged(imager, iq, 'OutputType', output{1}, 'ClutterOrder', 1, 'MotionCorrection', 'auto');
        verifyEqual(testCase, imaged(imager, iq, 'MotionCorrection', 'none'), corrected);
    end
end

function testBubblesWithNoTissueAreNoHead(testCase)
    % As in a contrast mode. They are new in each frame, or flow each its own way.
    support.fullSize(testCase);
    probe = tui.probe(0.3e-3, 48, 2.5e6);
    [x, z, steps] = deal((-8:8) * 1e-3, (50:115) * 0.25e-3, reshape(0:39, 1, 1, []));
    for count = [2, 5, 20]
        for skull = {{}, {'SkullDepth', 3e-3}}
            places = [-6e-3, 13e-3] + [12e-3, 16e-3] .* support.uniform([count, 2, 40], 3);
            for bubbles = {places, places(:, :, 1) + steps .* support.noise([count, 2], 4) * 5e-8}
                [rf, Setup, faces] = tui.simulate(probe, bubbles{1}, skull{1}{:}, 'TransmitDelays', zeros(1, 48));
                imager = tui.Imager(probe, x, z, Setup, 'OutputType', 'power', 'ClutterOrder', 1, 'Surfaces', faces, ...
                                    'Backend', support.backend());
                power = silently(testCase, imager, rf);
                verifyEqual(testCase, power, imaged(imager, rf, 'MotionCorrection', 'none'));
            end
        end
    end
end

function testAPulsingSkullIsNoFlow(testCase)
    support.fullSize(testCase);
    % In these the head pulses by 0.15 or 0.3 mm, or the brain alone does. In the last, the skull is as fast as blood.
    for seed = [8, 22, 33, 41, 113]
        [loss, contrast, order, id, what] = support.examineOrder(seed);
        support.record([what, ': order, contrast and loss'], [order, contrast, loss]);
        verifyEqual(testCase, id, '', what);
        verifyLessThan(testCase, [loss, 10], [2, contrast], what);
    end
end

function testTheOrderIsSteadyThroughARun(testCase)
    % An order that jumped from block to block would make the power jump, which would pass for activation.
    support.fullSize(testCase);
    motion = (0:999)' / 999 * [0.4e-3, 0.05e-3, 0];
    [iq, imager] = support.movingHead('Vessels', slanted(), 'Motion', motion, 'FrameRate', 100);
    imager.set('OutputType', 'power', 'EnsembleLength', 100);
    [power, info] = silently(testCase, imager, iq);
    courses = reshape(double(power), [], 10);
    course = mean(courses(mean(courses, 2) > max(mean(courses, 2)) / 3, :));
    support.record('a run: orders, and the scatter of its power', [info.ClutterOrder(:)', std(course) / mean(course)]);
    verifyEqual(testCase, {info.ClutterFilter, numel(info.ClutterOrder)}, {'svd', 10});
    verifyLessThan(testCase, std(course) / mean(course), 0.08);
end

function testBloodGetsNoMirrorImage(testCase)
    % Blood shakes the measured motion at its own Doppler frequency, and tissue that was moved by that would show it
    % reversed.
    support.fullSize(testCase);
    artery = struct('Path', [-2, 10; 2, 18] * 1e-3, 'Radius', 0.6e-3, 'Speed', 0.3, 'Strength', 0.05, ...
                    'Profile', 'plug');
    [iq, imager] = support.movingHead('Vessels', artery, 'FrameRate', 4000, 'PulseBandwidth', 0.4, ...
                                      'BrainMotion', (0:199)' / 199 * [0, 0.03e-3, 0]);
    imager.set('OutputType', 'filtered', 'ClutterFilter', 'highpass', 'ClutterCutoff', 100);
    [~, ~, frames] = support.warned(@() imager.reconstruct(iq));
    powers = sum(sum(abs(fft(double(frames), [], 3)).^2, 1), 2);
    [~, peak] = max(powers);
    mirror = 10 * log10(sum(powers(202 - peak + (-3:3))) / sum(powers(peak + (-3:3))));
    support.record('the mirror image of an artery, in dB', mirror);
    verifyLessThan(testCase, mirror, -25);
end

function testAVolume(testCase)
    support.fullSize(testCase);
    probe = tui.probe(0.3e-3, [16, 16], 2.5e6);
    tissue = [[-5, -5, 7] * 1e-3 + support.uniform([1500, 3], 7) .* [10, 10, 9] * 1e-3, ...
              support.noise([1500, 1], 8) / 1000];
    motion = (0:5)' / 5 * [0.3e-3, -0.2e-3, 0.2e-3, 0.01, -0.005, 0];
    [iq, Setup, truth] = tui.simulate(probe, tissue, 'SkullDepth', 2.5e-3, 'SkullThickness', 3e-3, 'Motion', motion, ...
                                      'TransmitDelays', tui.planeWaves(probe, [0, 0]), 'Fs', 4e6, ...
                                      'DemodulationFrequency', 2.5e6);
    imager = tui.Imager(probe, (-6:6) * 0.3e-3, (32:56) * 0.25e-3, Setup, 'MediumY', (-6:6) * 0.3e-3, ...
                        'Surfaces', truth, 'OutputType', 'filtered', 'ClutterFilter', 'none', ...
                        'Backend', support.backend());
    [frames, info] = silently(testCase, imager, iq);
    % The shift of the volume's middle. So small a probe hardly sees a twist about its axis, which leaves that alone.
    middle = @(m) m(:, 1:3) - 11e-3 * [m(:, 4:5), 0 * m(:, 6)];
    errors = sqrt(mean((middle(info.Motion) - middle(motion)).^2));
    support.record('a volume: errors of the motion along x, y and z, in um', 1e6 * errors);
    verifyLessThan(testCase, errors, [30e-6, 30e-6, 10e-6]);
    verifyLessThan(testCase, 0.85, likeness(frames(3:end - 2, 3:end - 2, 3:end - 2, 1), ...
                                            frames(3:end - 2, 3:end - 2, 3:end - 2, end)));
end
