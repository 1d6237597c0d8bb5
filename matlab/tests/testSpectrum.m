function tests = testSpectrum()
    % TESTSPECTRUM  tui.spectrum, mostly on frames that are made from scatterers with no beamformer.
    tests = functiontests(localfunctions());
end

function [frames, x, z] = vessel(speed, slant, radii, frequency)
    % 5 x 5 pixels about a vessel, at 4,000 frames a second. Its blood has a parabola's speed at each of the RADII.
    [x, z] = deal((-2:2) * 0.35e-3, 0.04 + (-2:2) * 0.35e-3);
    [X, Z] = meshgrid(x, z - 0.04);
    [travel, number, spacing] = deal(cumsum(speed) / 4000, 4 * pi * frequency / 1540, 0.12e-3);
    frames = 0;
    for k = 1:numel(radii)
        % The scatterers that have come to each of 64 places, and how far past them they are.
        cells = travel * (1 - radii(k)^2) / spacing;
        index = (1:64)' - floor(cells) + ceil(max(cells));
        strengths = support.noise([max(index(:)), 1], k);
        [along, across] = deal(((1:64) - 32) * spacing, 0.5e-3 * radii(k) * (-1)^k);
        dx = X(:) - along * sin(slant) - across * cos(slant);
        dz = Z(:) - along * cos(slant) + across * sin(slant);
        spots = single(exp(-(dx / 1.2e-3).^2 - (dz / 0.6e-3).^2 + 1i * number * dz));
        frames = frames + spots * single(strengths(index)) .* exp(-1i * number * cos(slant) * spacing * mod(cells, 1));
    end
    frames = reshape(frames / sqrt(mean(abs(frames(:)).^2)), 5, 5, []);
end

function [speed, indices] = pulse(peak)
    % Four beats of 0.6 s that rise at once and fall slowly.
    phase = mod((1:9600) / 2400 + 0.6, 1);
    speed = peak * interp1([0, 0.12, 0.18, 0.4, 1], [0.4, 1, 1, 0.6, 0.4], phase);
    indices = [peak, 0.4 * peak, 0.6 * peak / mean(speed)];
end

function [id, errors, s] = examined(frames, x, z, slant, indices)
    [id, ~, s] = support.warned(@() tui.spectrum(frames, x, z, [0, 0.04, 0.8e-3], 'FrameRate', 4000, 'Fc', 2e6, ...
                                                 'Angle', slant));
    errors = [[s.PeakSystolic, s.EndDiastolic] ./ indices(1:2) - 1, s.PulsatilityIndex - indices(3)];
end

function testAPlugAPlaneAndATube(testCase)
    even = ((1:24) - 0.5) / 24;
    % In the last, bone has taken a tenth off the echo's frequency.
    for flow = {0.7, 0, [0, 0], 2e6; -0.9, 1, even, 2e6; 0.7, 0.5, sqrt(even), 2e6; -0.7, 0.3, even, 1.8e6}'
        [peak, slant, radii, frequency] = flow{:};
        [speed, indices] = pulse(peak);
        [frames, x, z] = vessel(speed, slant, radii, frequency);
        [id, errors, s] = examined(frames + 0.1 * support.hiss(size(frames), 41), x, z, slant, indices);
        support.record('spectrum: errors of peak, end diastole and pulsatility', errors);
        verifyEqual(testCase, {id, s.Beats}, {'', 4});
        verifyLessThan(testCase, abs([errors, s.EchoFrequency / frequency - 1]), [0.05, 0.05, 0.05, 0.01]);
    end
end

function testTheAxesAndThePowerOfATone(testCase)
    tone = 3 * exp(-4i * pi * 5e6 / 1570 * 0.11 * reshape(1:300, 1, 1, []) / 2000);
    s = tui.spectrum(tone, 0, 0.02, [0, 0.02, 0], 'FrameRate', 2000, 'Fc', 5e6, 'SoundSpeed', 1570, ...
                     'Angle', -pi / 3, 'WindowLength', 0.032);
    [~, strongest] = max(s.Power, [], 1);
    verifyEqual(testCase, s.Time, (31.5:16:268) / 2000, 'AbsTol', 1e-12);
    verifyEqual(testCase, [s.Velocity(strongest)'; s.Envelope], 0.22 + [0; 0] * s.Time, 'AbsTol', 0.003);
    verifyEqual(testCase, [sum(s.Power, 1), s.PulsatilityIndex, s.Beats], [9 + 0 * s.Time, 0, 0], 'AbsTol', 1e-3);
end

function testWhatCannotBeTrustedWarns(testCase)
    [speed, indices] = pulse(0.5);
    [frames, x, z] = vessel(speed, 0.5, ((1:16) - 0.5) / 16, 2e6);
    hiss = support.hiss(size(frames), 41);
    tissue = 20 * hiss(:, :, 1) .* exp(0.03i * reshape(1:numel(speed), 1, 1, []));
    for spoilt = {hiss, frames + 2 * hiss, frames + 0.8 * conj(frames), frames + tissue}
        verifyEqual(testCase, examined(spoilt{1}, x, z, 0.5, indices), 'TUI:noFlow');
    end
    % Still tissue and a weak vein do no harm.
    vein = 0.3 * vessel(-0.25 + 0 * speed, 0.5, (1:2:15) / 16, 2e6);
    [id, errors] = examined(frames + vein + 100 * hiss(:, :, 1), x, z, 0.5, indices);
    verifyEqual(testCase, id, '');
    verifyLessThan(testCase, abs(errors), 0.05);
    [id, errors] = examined(frames(:, :, 1:2:end), x, z, 0.5, indices .* [2, 2, 1]);
    verifyEqual(testCase, id, 'TUI:aliased');
    verifyLessThan(testCase, abs(errors(1)), 0.05);
end

function artery = plainArtery(varargin)
    artery = support.randomArtery(1, 'Peak', 0.5, 'Foot', 0.4, 'Backflow', 0, 'Period', 0.6, 'Beats', 2.3, ...
                                  'Start', 0.8, 'Jitter', 0, 'Angle', 0.4, 'Exponent', 2, 'Radius', 0.8e-3, ...
                                  'Band', 0.3, 'Noise', 0.05, 'FrameRate', 3000, 'Cutoff', 40, 'Gaps', {}, varargin{:});
end

function s = verifyRight(testCase, artery, varargin)
    [id, errors, s] = support.examineArtery(artery, varargin{:});
    verifyEqual(testCase, id, '');
    verifyLessThan(testCase, abs(errors), 1);
end

function testFlowThatReversesOrStopsInDiastole(testCase)
    for shape = {0.5, -0.3, 0; -0.5, -0.6, 0; -0.5, 0, 0.4; 0.4, 0, 0}'
        artery = plainArtery('Peak', shape{1}, 'Foot', shape{2}, 'Backflow', shape{3});
        s = verifyRight(testCase, artery);
        speed = interp1(artery.Speed, 1 + s.Time * artery.FrameRate);
        verifyLessThan(testCase, abs(s.Envelope - speed), 0.06);
        verifyEqual(testCase, s.MinimumDiastolic / shape{1}, min(speed / shape{1}), 'AbsTol', 0.04);
        verifyLessThan(testCase, [s.Velocity(1), max(speed)], [min(speed), s.Velocity(end)]);
        verifyEqual(testCase, {s.Beats, all(s.Measured)}, {2, true});
    end
end

function testGapsLeaveTheIndicesAlone(testCase)
    % The second beat starts at 0.72 s. Each kind of gap falls on another part of it, and on another beat too.
    for gap = {0.67, 'zeros'; 0.73, 'noise'; 0.8, 'clutter'; 1, 'noise'}'
        artery = plainArtery('Gaps', {gap{1}, 0.05, gap{2}; 0.4, 0.05, gap{2}; 0, 0.06, 'drops'});
        [id, errors, s] = support.examineArtery(artery);
        verifyEqual(testCase, {id, s.Beats}, {'', 2});
        verifyLessThan(testCase, abs(errors), 0.5);
        verifyLessThan(testCase, abs(s.Envelope - interp1(artery.Speed, 1 + s.Time * artery.FrameRate)), 0.08);
        verifyEqual(testCase, interp1(s.Time, double(s.Measured), [0.2, gap{1} + 0.025]), [1, 0]);
    end
    % A lost systole is not a long beat, even where the diastole is silent too.
    s = verifyRight(testCase, plainArtery('Foot', 0, 'Beats', 2.8, 'Gaps', {0.68, 0.25, 'noise'}));
    verifyEqual(testCase, isnan(s.EachBeat.PeakSystolic), [false, true, false]);
end

function testEachBeatHasItsOwnIndices(testCase)
    artery = plainArtery('Beats', 3.8, 'Jitter', 0.15);
    feet = artery.Feet(2:5);
    time = (0:numel(artery.Speed) - 1) / artery.FrameRate;
    peaks = [0.5, 0.42, 0.55, 0.48];
    artery.Speed = 0.2 + (artery.Speed - 0.2) .* (peaks(max(1, sum(time >= feet', 1))) - 0.2) / 0.3;
    [id, ~, s] = support.examineArtery(artery);
    means = [arrayfun(@(k) mean(artery.Speed(time >= feet(k) & time < feet(k + 1))), 1:3), NaN];
    verifyEqual(testCase, {id, s.Beats}, {'', 4});
    each = s.EachBeat;
    verifyEqual(testCase, each.Time, feet, 'AbsTol', 0.03);
    verifyEqual(testCase, [each.PeakSystolic ./ peaks; each.EndDiastolic / 0.2; each.MeanVelocity ./ means], ...
                [ones(2, 4); 1, 1, 1, NaN], 'AbsTol', 0.1);
    verifyEqual(testCase, [each.PulsatilityIndex; each.ResistiveIndex], (peaks - 0.2) ./ [means; peaks], ...
                'AbsTol', 0.06);
end

function testOneBeatIsEnoughAndLessWarns(testCase)
    for record = [1, 0.05; 1, 0.6; 1.6, 0.3]'
        s = verifyRight(testCase, plainArtery('Beats', record(1), 'Start', record(2)));
        verifyEqual(testCase, [s.Beats, s.EachBeat.ResistiveIndex], [1, s.ResistiveIndex]);
    end
    for lack = {{'Beats', 0.6, 'Start', 0.3}, {'Beats', 1.2, 'Gaps', {0.17, 0.12, 'zeros'}}, ...
                {'Peak', 0.2, 'Foot', 0.1, 'Cutoff', 120}}
        verifyEqual(testCase, support.examineArtery(plainArtery(lack{1}{:})), 'TUI:uncertainFlow');
    end
end

function testAliasingIsNotTakenForNoise(testCase)
    % The peak is 1.8 or 2.4 times the Nyquist limit. The parabolas fill the band, and the last plug looks slow again.
    for flow = {1330, 0.4, 2; 1330, 1, 2; 1330, 0.4, Inf; 1000, 1, Inf}'
        artery = plainArtery('FrameRate', flow{1}, 'Foot', flow{2}, 'Exponent', flow{3});
        verifyEqual(testCase, support.examineArtery(artery), 'TUI:aliased');
    end
end

function testTissueThatTheFilterLeftDoesNoHarm(testCase)
    [speed, indices] = pulse(0.5);
    [frames, x, z] = vessel(speed, 0.5, ((1:16) - 0.5) / 16, 2e6);
    tissue = 3 * frames(:, :, 1) .* exp(10i * sin(reshape(1:numel(speed), 1, 1, []) * pi / 1200));
    [id, errors] = examined(frames + tissue + 0.05 * support.hiss(size(frames), 41), x, z, 0.5, indices);
    verifyEqual(testCase, id, '');
    verifyLessThan(testCase, abs(errors), 0.05);
end

function testSlowFlowWithAShortPulse(testCase)
    artery = plainArtery('Peak', 0.1, 'Foot', 1, 'Angle', 0, 'Exponent', Inf, 'Band', 0.7, 'Radius', 1.5e-3, ...
                         'FrameRate', 1000, 'Cutoff', 0);
    s = verifyRight(testCase, artery, true);
    support.record('spectrum: error of slow flow with a short pulse', s.MeanVelocity / 0.1 - 1);
    verifyEqual(testCase, s.MeanVelocity, 0.1, 'AbsTol', 0.005);
end

function testSvdOnTheGateAloneWarns(testCase)
    artery = plainArtery('Foot', 1, 'Beats', 0.5);
    verifyRight(testCase, artery, true);
    for order = [1, 5]
        id = support.examineArtery(artery, true, 'ClutterFilter', 'svd', 'ClutterOrder', order);
        verifyEqual(testCase, id, 'TUI:uncertainFlow');
    end
end

function testRandomArteries(testCase)
    % judge_arteries counts a hundred. Among so few, one warning more or less is 5%.
    [isRight, warns] = deal(false(1, 20));
    for k = 1:20
        [id, errors] = support.examineArtery(support.randomArtery(1000 + k));
        [isRight(k), warns(k)] = deal(all(abs(errors) <= 1), ~isempty(id));
    end
    verifyEqual(testCase, find(~isRight & ~warns), zeros(1, 0));
    verifyLessThan(testCase, nnz(warns), 4);
end

function testATubeInAVolume(testCase)
    % The beam leans towards x and y, the voxels are a wavelength wide, and bone has taken a tenth off the frequency.
    [middle, slant, number, spacing] = deal([8, -10, 40] * 1e-3, 0.6, 4 * pi * 1.8e6 / 1540, 0.15e-3);
    [x, y, z] = deal(middle(1) + (-1:2) * 0.77e-3, middle(2) + (-1:1) * 0.77e-3, middle(3) + (-2:2) * 0.35e-3);
    [Z, X, Y] = ndgrid(z, x, y);
    beam = middle / norm(middle);
    course = cos(slant) * beam + sin(slant) * cross(beam, [1, 0, 0]) / norm(cross(beam, [1, 0, 0]));
    sides = cross(course, beam) / sin(slant);
    sides = [sides; cross(course, sides)];
    frames = 0;
    for k = 1:30
        radius = sqrt((k - 0.5) / 30);
        cells = (1:800) * 0.5 / 4000 * (1 - radius^2) / spacing;
        index = (1:64)' - floor(cells) + ceil(max(cells));
        strengths = support.noise([max(index(:)), 1], k);
        points = middle + (-31:32)' * spacing * course + 0.8e-3 * radius * [cos(2.4 * k), sin(2.4 * k)] * sides;
        [dx, dy, dz] = deal(X(:) - points(:, 1)', Y(:) - points(:, 2)', Z(:) - points(:, 3)');
        depth = beam(1) * dx + beam(2) * dy + beam(3) * dz;
        spots = exp(-(dx.^2 + dy.^2 + dz.^2 - depth.^2) / 1.5e-3^2 - (depth / 0.6e-3).^2 + 1i * number * depth);
        frames = frames + spots * strengths(index) .* exp(-1i * number * cos(slant) * spacing * mod(cells, 1));
    end
    frames = reshape(frames / sqrt(mean(abs(frames(:)).^2)) + 0.1 * support.hiss(size(frames), 41), 5, 4, 3, []);
    [id, ~, s] = support.warned(@() tui.spectrum(frames, x, z, [middle, 0.8e-3], 'MediumY', y, 'FrameRate', 4000, ...
                                                 'Fc', 2e6, 'Angle', slant));
    errors = [s.MeanVelocity / 0.5, s.EchoFrequency / 1.8e6] - 1;
    support.record('spectrum in a volume: errors of the speed and the frequency', errors);
    verifyEqual(testCase, id, '');
    verifyLessThan(testCase, abs(errors), [0.05, 0.01]);
end

function testAGateInAVolumeIsABall(testCase)
    % Each voxel has a power of its own.
    [x, y, z] = deal((1:2) * 1e-3, (1:3) * 1e-3, 20e-3 + (1:4) * 0.2e-3);
    [Z, X, Y] = ndgrid(z, x, y);
    powers = reshape(1:24, size(X));
    frames = sqrt(powers) .* exp(-1i * reshape(1:16, 1, 1, 1, []));
    spectrumOf = @(frames, x, y, z, gate) tui.spectrum(frames, x, z, gate * 1e-3, 'Y', y, 'FrameRate', 1e3, 'Fc', 2e6);
    powerOf = @(varargin) sum(getfield(spectrumOf(varargin{:}), 'Power'));
    verifyEqual(testCase, powerOf(frames, x, y, z, [2, 3, 20.4, 0.25]), mean(powers(1:3, 2, 3)), 'AbsTol', 0.05);
    verifyEqual(testCase, powerOf(reshape(frames, 24, 1, 16), X(:), Y(:), Z(:), [1.4, 1.6, 20.8, 0]), ...
                powers(4, 1, 2), 'AbsTol', 0.05);
    verifyEqual(testCase, spectrumOf(frames(:, :, 2, :), x, y(2), z, [1, 2, 20.4, 0.3]), ...
                spectrumOf(squeeze(frames(:, :, 2, :)), x, [], z, [1, 20.4, 0.3]));
    refuse = @(varargin) support.refuses(testCase, varargin{:});
    refuse(@() spectrumOf(frames, x, [], z, [1, 20.4, 1]), 'TUI:size', 'MediumY');
    refuse(@() spectrumOf(frames, x, y, z, [1, 20.4, 1]), 'TUI:size', '[x y z radius]');
    refuse(@() spectrumOf(frames, x, y, z, [1, 6, 20.4, 1]), 'TUI:value', 'nearest pixel');
    refuse(@() spectrumOf(frames(:, :, :, 1:15), x, y, z, [1, 2, 20.4, 1]), 'TUI:size', 'dimension 4 has 15');
end

function testWhatIsRefused(testCase)
    [frames, x, z] = deal(support.hiss([3, 4, 20], 41), (1:4) * 1e-3, (21:23) * 1e-3);
    refuse = @(frames, gate, more, varargin) ...
        support.refuses(testCase, @() tui.spectrum(frames, x, z, gate, 'FrameRate', 1e3, 'Fc', 2e6, more{:}), ...
                        varargin{:});
    gate = [2, 22, 1] * 1e-3;
    refuse(frames, gate, {'Fc', []}, 'TUI:missingField', 'Fc');
    refuse(frames, gate, {'Fc', 2}, 'TUI:value', 'Hz');
    refuse(frames, gate, {'Angle', 30}, 'TUI:value', 'degrees');
    refuse(frames, gate, {'WindowLength', 64}, 'TUI:value', 'seconds');
    refuse(frames, gate(1:2), {}, 'TUI:size', 'gate');
    refuse(frames, gate([2, 1, 3]), {}, 'TUI:value', 'nearest pixel');
    refuse(abs(frames), gate, {}, 'TUI:value', 'complex');
    refuse(frames * NaN, gate, {}, 'TUI:value', 'NaN');
    refuse(frames(:, :, 1:15), gate, {}, 'TUI:size', '15 frames');
end
