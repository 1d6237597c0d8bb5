function tests = testWindows()
    % TESTWINDOWS  Full-wave heads with the shapes of real skulls: the default image, the speeds, and Info.Quality.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [s, data] = head(testCase, name, varargin)
    support.fullSize(testCase);
    data = support.recording(testCase, fullfile('heads', name));
    data.tx_element = 1:96;
    s = support.with(support.lifelike(testCase, data, varargin{:}), 'MediumZ', (270:495) * 0.1e-3);
    % The first wire lies in the reverberation.
    data.truth.wires(1, :) = [];
end

function [gain, wires, info, id] = imaged(s, data)
    plain = support.wires(support.with(s, 'NumberOfSurfaces', 0), data);
    [wires, info, id] = support.wires(s, data);
    gain = wires.Peak - plain.Peak;
end

function s = noisier(s, rms, seed)
    s.RfData = single(s.RfData) + single(support.noise(size(s.RfData), seed)) * (rms / 1000);
end

function s = onePixel(s, varargin)
    s = support.with(s, 'MediumX', 0, 'MediumZ', 30e-3, varargin{:});
end

function testAPorousTempleIsSharpByDefault(testCase)
    [s, data] = head(testCase, 'temporal_b');
    [gain, wires, info, id] = imaged(s, data);
    errors = support.surfaceErrors(info.Surfaces, data.truth);
    support.record('temporal_b: gain in dB; wire and faces in mm', [gain, 1e3 * [wires.Error, errors]]);
    verifyEqual(testCase, {id, info.Surfaces.Found, size(info.Surfaces.Screens, 2)}, ...
                {'TUI:doubtfulSurface', [true, true], 3});
    verifyLessThan(testCase, [2.4, wires.Error, errors], [gain, 0.35e-3, 0.2e-3, 0.2e-3]);
    % Its pores lie where it is thick, on the left.
    verifyEqual(testCase, interp1(info.Surfaces.X, double(info.Surfaces.Measured(:, 2)), [-10e-3, 3e-3]), [0, 1]);

    unrefined = support.wires(support.with(s, 'Refine', false), data);
    verifyLessThan(testCase, [unrefined.Error, wires.Peak - 1.5], [0.6e-3, unrefined.Peak]);
end

function testAVaultIsNotLeftOut(testCase)
    [s, data] = head(testCase, 'vault_a');
    [gain, ~, info, id] = imaged(s, data);
    support.record('vault_a: gain in dB, and thickness in mm', [gain, 1e3 * info.Quality.Thickness]);
    verifyEqual(testCase, {id, info.Surfaces.Found}, {'TUI:surfaceNotFound', [true, false]});
    verifyLessThan(testCase, [3.5, 3.5e-3, info.Quality.Thickness], [gain, info.Quality.Thickness, 6e-3]);
end

function testSolidTemplesAreNotRefined(testCase)
    for row = {{'temporal_a'}, 0.3e-3; {'temporal_a', -15:3:15}, 0.3e-3; {'temporal_c'}, 0.2e-3}'
        [s, data] = head(testCase, row{1}{:});
        [wires, info, id] = support.wires(s, data);
        verifyEqual(testCase, {id, any(info.Surfaces.Delay), size(info.Surfaces.Screens, 2)}, {'', false, 0});
        verifyLessThan(testCase, wires.Error, row{2});
    end
end

function testASteepEndThatIsUnseenIsRefinedInSilence(testCase)
    % The thick end of this wedge is unseen, and under a shorter array that is a greater share of it.
    [s, data] = head(testCase, 'temporal_c');
    [~, info] = support.call(onePixel(s));
    verifyEqual(testCase, any(info.Surfaces.Delay), false);
    s = support.with(s, 'RfData', s.RfData(:, 17:96, 17:96), 'ElementX', s.ElementX(17:96), ...
                     'ElementZ', s.ElementZ(17:96), 'TransmitElement', []);
    [wires, info, id] = support.wires(s, data);
    verifyEqual(testCase, {id, any(info.Surfaces.Delay), wires.Error < 0.3e-3}, {'', true, true});
end

function testRefinementCostsNothingInNoise(testCase)
    % The recordings' own noise has an rms of 2.4. The second level buries even the wires in each trace.
    for row = {'temporal_b', 13.3; 'vault_a', 13.3; 'vault_a', 600}'
        [s, data] = head(testCase, row{1});
        clean = s;
        [~, ~, ~, refined] = support.warned(@() support.call(onePixel(noisier(s, row{2}, 1))));
        [~, ~, ~, plain] = support.warned(@() support.call(onePixel(noisier(s, row{2}, 1), 'Refine', false)));
        peak = @(info) getfield(support.wires(support.with(clean, 'Surfaces', info.Surfaces), data), 'Peak');
        cost = peak(plain) - peak(refined);
        support.record(sprintf('%s in noise of %g: what refinement costs, dB', row{:}), cost);
        verifyLessThan(testCase, cost, 0.3);
    end
end

function testCalibrateMeasuresTheScalp(testCase)
    for name = {'temporal_a', 'temporal_c'}
        [s, data] = head(testCase, name{1});
        imager = support.imager(onePixel(s), 'WaterSoundSpeed', [], 'BoneSoundSpeed', [], 'BrainSoundSpeed', []);
        report = imager.calibrate(s.RfData, 'Anisotropy', data.c_bone_along / data.c_bone);
        % The brain keeps the default that it had.
        verifyEqual(testCase, [imager.Setup.WaterSoundSpeed, imager.Setup.BrainSoundSpeed], ...
                    [report.WaterSoundSpeed, 1540]);
        s = support.with(s, 'WaterSoundSpeed', report.WaterSoundSpeed, 'BoneSoundSpeed', report.BoneSoundSpeed, ...
                         'BrainSoundSpeed', 1540);
        [wires, info] = support.wires(s, data);
        errors = [support.surfaceErrors(info.Surfaces, data.truth), wires.Error];
        support.record([name{1}, ': scalp in m/s; faces and wire in mm'], [report.WaterSoundSpeed, 1e3 * errors]);
        verifyLessThan(testCase, errors, [0.08e-3, 0.08e-3, 0.25e-3]);
    end
end

function testAScalpThatWasGivenIsKeptAndOneThatWasMeasuredIsNot(testCase)
    [s, data] = head(testCase, 'temporal_c', -15:3:15);
    imager = support.imager(onePixel(s), 'WaterSoundSpeed', 1480);
    [id, message, report] = support.warned(@() imager.calibrate(s.RfData));
    verifyEqual(testCase, {id, imager.Setup.WaterSoundSpeed}, {'TUI:wrongMedium', 1480});
    verifySubstring(testCase, message, sprintf('%d m/s', report.WaterSoundSpeed));
    verifyEqual(testCase, report.WaterSoundSpeed, data.c_skin - 20, 'AbsTol', 10);

    imager.set('WaterSoundSpeed', []);
    first = imager.calibrate(s.RfData);
    other = head(testCase, 'temporal_a', -15:3:15);
    second = imager.calibrate(other.RfData);
    verifyEqual(testCase, imager.Setup.WaterSoundSpeed, second.WaterSoundSpeed);
    verifyLessThan(testCase, first.WaterSoundSpeed, second.WaterSoundSpeed);
end

function testCalibrateWorksFromThePartThatShows(testCase)
    [s, data] = head(testCase, 'temporal_b');
    imager = support.imager(onePixel(s), 'WaterSoundSpeed', [], 'BoneSoundSpeed', []);
    report = imager.calibrate(s.RfData, 'Anisotropy', data.c_bone_along / data.c_bone);
    support.record('temporal_b: calibrated m/s', report.BoneSoundSpeed);
    verifyLessThan(testCase, abs(report.BoneSoundSpeed ./ [data.c_bone, data.c_bone_along] - 1), 0.05);
end

function testQualityDescribesTheWindow(testCase)
    [s, data] = head(testCase, 'temporal_c');
    [~, info] = support.call(onePixel(s));
    t = data.truth;
    middle = abs(t.surface_x) < 4.7e-3;
    line = @(z) polyfit(t.surface_x(middle), z(middle), 1);
    [outer, bone] = deal(line(t.outer_z), line(t.inner_z - t.outer_z));
    verifyEqual(testCase, [1e3 * info.Quality.Thickness, 10 * info.Quality.Tilt], [1e3 * bone(2), 10 * outer(1)], ...
                'AbsTol', 0.1);
    verifyLessThan(testCase, [0.15, 53e-3], [info.Quality.Coherence, info.Quality.Penetration]);

    % The truth is where the image of the brain alone stands 6 dB over that of the noise alone.
    parts = support.recording(testCase, fullfile('heads', 'temporal_c_head'));
    brain = single(data.rf) - single(parts.echoes);
    through = support.with(s, 'Surfaces', info.Surfaces, 'MediumX', (-9:0.4:9) * 1e-3, 'MediumZ', (24:0.3:50) * 1e-3);
    isSpeckle = true;
    for wire = [0, 22e-3; t.wires]'
        isSpeckle = isSpeckle & hypot(through.MediumX - wire(1), through.MediumZ' - wire(2)) > 1.5e-3;
    end
    picture = @(rf) double(support.call(support.with(through, 'RfData', rf)));
    power = @(rf) sum(isSpeckle .* picture(rf).^2, 2) ./ sum(isSpeckle, 2);
    hiss = noisier(support.with(s, 'RfData', 0 * brain), 1, 2);
    ratio = exp(conv(log(power(brain) ./ power(hiss.RfData)), ones(25, 1) / 25, 'same'));
    coherence = info.Quality.Coherence;
    for depth = [44, 37, 30] * 1e-3
        level = sqrt(interp1(through.MediumZ, ratio, depth) / 4);
        [~, ~, ~, noisy] = support.warned(@() support.call(onePixel(noisier(s, level, 3))));
        support.record('penetration: true and measured, mm', 1e3 * [depth, noisy.Quality.Penetration]);
        verifyEqual(testCase, noisy.Quality.Penetration, depth, 'AbsTol', 3e-3);
        verifyLessThan(testCase, noisy.Quality.Coherence, coherence);
        coherence = noisy.Quality.Coherence;
    end
end
