function tests = testFastFlow()
    % TESTFASTFLOW  The blood's direction, and its speed past the Nyquist limit.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [iq, imager, truth] = jet(degrees, speed, waves, varargin)
    % A P4-1's IQ of a plug of blood 25 mm deep under a tilted skull, at some degrees to z, and an imager of the vessel.
    vessel = struct('Path', [0, 25e-3] + [-6e-3; 6e-3] * [sind(degrees), cosd(degrees)], 'Radius', 1e-3, ...
                    'Speed', speed, 'Strength', 0.03, 'Profile', 'plug');
    tissue = [[-9e-3, 14e-3] + support.uniform([200, 2], 1) .* [18e-3, 20e-3], support.noise([200, 1], 2) / 3000];
    rng(1);
    [iq, Setup, truth] = tui.simulate('P4-1', tissue, 'Vessels', vessel, 'SkullDepth', 6e-3, ...
                                      'SkullTilt', 8 * pi / 180, ...
                                      'TransmitDelays', tui.planeWaves('P4-1', waves * pi / 180), 'Fs', 3e6, ...
                                      'DemodulationFrequency', 2.5e6, 'PulseBandwidth', 0.4, 'Noise', 1e-4, ...
                                      'NumberOfFrames', 48, varargin{:});
    imager = tui.Imager('P4-1', (-12:12) * 0.25e-3, 25e-3 + (-15:15) * 0.2e-3, Setup, 'Surfaces', truth, ...
                        'Backend', support.backend());
end

function middle = inVessel(values, info)
    % The median of each page where the blood is strong.
    values = reshape(double(values), numel(info.Power), []);
    middle = median(values(info.Power(:) > max(info.Power(:)) / 4, :), 1);
end

function [image, info] = silently(testCase, imager, iq, varargin)
    imager.set(varargin{:});
    [id, message, image, info] = support.warned(@() imager.reconstruct(iq));
    verifyEqual(testCase, id, '', message);
end

function testVectorsUnderATiltedSkull(testCase)
    support.fullSize(testCase);
    for degrees = [20, 45, 70, 90]
        [iq, imager] = jet(degrees, 0.1, [-8, 0, 8], 'FrameRate', 1500);
        errorsOf = @(v) [atan2d(v(1), v(2)) - degrees, 100 * (norm(v) / 0.1 - 1)];
        [vector, info] = silently(testCase, imager, iq, 'OutputType', 'vector');
        verifyEqual(testCase, {size(vector), size(info.Angle)}, {[31, 25, 2], [31, 25]});
        errors = errorsOf(inVessel(vector, info));
        % The bone brings the vessel 2 mm nearer where it is left out.
        imager.set('Surfaces', [], 'BoneSoundSpeed', [], 'NumberOfSurfaces', 0, 'MediumZ', 23e-3 + (-15:15) * 0.2e-3);
        [~, ~, vector, info] = support.warned(@() imager.reconstruct(iq));
        support.record(sprintf('%d degrees: errors in degrees and per cent, and with straight rays', degrees), ...
                       [errors, errorsOf(inVessel(vector, info))]);
        verifyLessThan(testCase, abs(errors), [5, 10]);
    end
end

function testASmallSceneOnEveryBackEnd(testCase)
    vessel = struct('Path', [-2, 11; 2, 17] * 1e-3, 'Radius', 0.8e-3, 'Speed', 0.5, 'Strength', 0.1, 'Profile', 'plug');
    [iq, imager, truth] = support.movingHead('Vessels', vessel, 'PulseRepetitionFrequency', 4000, ...
                                             'NumberOfFrames', 24, 'PulseBandwidth', 0.3);
    [vector, info] = silently(testCase, imager, iq, 'OutputType', 'vector', 'Surfaces', truth, ...
                              'MotionCorrection', 'none');
    found = inVessel(vector, info);
    support.record('a small probe: the vector', found);
    % The Nyquist limit is 0.31 m/s.
    verifyEqual(testCase, found, 0.5 * [2, 3] / hypot(2, 3), 'AbsTol', [0.1, 0.05]);
end

function testTheVectorGivesASpectrumItsAngle(testCase)
    support.fullSize(testCase);
    [iq, imager] = jet(55, 0.3, [-8, 8], 'FrameRate', 3000, 'NumberOfFrames', 300);
    [x, z] = deal((-3:3) * 0.25e-3, 25e-3 + (-3:3) * 0.25e-3);
    [~, info] = silently(testCase, imager, iq, 'OutputType', 'vector', 'MediumX', x, 'MediumZ', z);
    frames = silently(testCase, imager, iq, 'OutputType', 'filtered');
    [~, ~, s] = support.warned(@() tui.spectrum(frames, x, z, [0, 25e-3, 0.7e-3], 'FrameRate', 3000, 'Fc', 2.5e6, ...
                                                'Angle', info.Angle));
    verifyEqual(testCase, [s.Angle * 180 / pi, s.MeanVelocity], [55, 0.3], 'AbsTol', [5, 0.03]);
end

function testAVectorInAVolume(testCase)
    support.fullSize(testCase);
    [probe, way] = deal(tui.probe(0.3e-3, [20, 20], 2.5e6), [0.6, -0.48, 0.64]);
    vessel = struct('Path', [0, 0, 10e-3] + [-2.5e-3; 2.5e-3] * way, 'Radius', 0.7e-3, 'Speed', 0.1, 'Profile', 'plug');
    delays = tui.planeWaves(probe, [-0.12, -0.07; 0.12, -0.07; 0, 0.14]);
    rng(1);
    [iq, Setup, truth] = tui.simulate(probe, [], 'Vessels', vessel, 'SkullDepth', 2.5e-3, 'SkullThickness', 3e-3, ...
                                      'SkullTilt', [0.08, 0], 'SkullEcho', [0, 0], 'TransmitDelays', delays, ...
                                      'Fs', 2.5e6, 'DemodulationFrequency', 2.5e6, 'PulseBandwidth', 0.4, ...
                                      'FrameRate', 1000, 'NumberOfFrames', 32);
    imager = tui.Imager(probe, (-4:4) * 0.3e-3, 10e-3 + (-5:5) * 0.25e-3, Setup, 'MediumY', (-4:4) * 0.3e-3, ...
                        'Surfaces', truth, 'OutputType', 'vector', 'ClutterFilter', 'none', ...
                        'Backend', support.backend());
    [~, ~, vector, info] = support.warned(@() imager.reconstruct(iq));
    found = inVessel(vector, info);
    errors = [acosd(found * way' / norm(found)), 100 * (norm(found) / 0.1 - 1)];
    support.record('a volume: errors of angle and per cent of speed', errors);
    verifyEqual(testCase, size(vector), [11, 9, 9, 3]);
    verifyLessThan(testCase, abs(errors), [5, 10]);
end

function testAJetPastTheNyquistLimit(testCase)
    support.fullSize(testCase);
    limit = 1540 * 2400 / 4 / 2.5e6;
    trials = {'five angles', -8:4:8, {'PulseRepetitionFrequency', 12000}
              'one angle', 0, {'FrameRate', 2400}};
    for trial = trials'
        for way = [1, -1]
            [iq, imager] = jet(20, way * 1.5 * limit / cosd(20), trial{2}, trial{3}{:});
            [velocity, info] = silently(testCase, imager, iq, 'OutputType', 'velocity');
            support.record([trial{1}, ': a jet of 1.5 times the limit reads'], inVessel(velocity, info) / limit);
            verifyEqual(testCase, inVessel(velocity, info) / limit, way * 1.5, 'AbsTol', 0.15);
        end
    end
end

function testFiveAnglesKeepFastBlood(testCase)
    support.fullSize(testCase);
    level = @(power) 10 * log10(mean(mean(double(power(:, 11:15)))));
    [iq, imager] = jet(5, 0.9, -8:4:8, 'FrameRate', 2400);
    frozen = level(silently(testCase, imager, iq, 'OutputType', 'power'));
    % With no PulseRepetitionFrequency, nothing says when the waves were fired.
    iq = jet(5, 0.9, -8:4:8, 'PulseRepetitionFrequency', 12000);
    plain = level(imager.reconstruct(iq));
    kept = level(silently(testCase, imager, iq, 'PulseRepetitionFrequency', 12000));
    support.record('dB that five angles lose at 0.9 m/s, and with plain compounding', frozen - [kept, plain]);
    verifyLessThan(testCase, [abs(frozen - kept), 6], [3, frozen - plain]);
end

function testAliasingThatCannotBeUndoneWarns(testCase)
    support.fullSize(testCase);
    [iq, imager] = jet(10, 0.9, 0, 'FrameRate', 500);
    imager.set('OutputType', 'velocity');
    [id, message] = support.warned(@() imager.reconstruct(iq));
    verifyEqual(testCase, id, 'TUI:aliased');
    verifySubstring(testCase, message, 'Nyquist limit of 0.077 m/s');
end

function testVectorsThatAreRefused(testCase)
    s = support.scene(4, 'OutputType', 'vector', 'FrameRate', 1000, 'TransmitDelays', [0:3; 3:-1:0] * 3e-8);
    s.RfData = support.noise([257, 4, 2, 6], 2);
    refuse = @(changes, varargin) support.refuses(testCase, @() support.call(support.with(s, changes{:})), varargin{:});
    refuse({'FrameRate', []}, 'TUI:missingField', 'FrameRate');
    refuse({'Beamformer', 'cf'}, 'TUI:value', 'vector', 'das');
    refuse({'TransmitDelays', zeros(1, 4), 'RfData', s.RfData(:, :, 1, :)}, 'TUI:value', 'vector', '2 to 64');
    refuse({'TransmitDelays', zeros(2, 4)}, 'TUI:value', 'vector', 'angles');
end
