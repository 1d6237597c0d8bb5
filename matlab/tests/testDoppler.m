function tests = testDoppler()
    % TESTDOPPLER  Power and velocity from an ensemble.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function testEveryFilterAgainstPlainAlgebra(testCase)
    s = support.layered(4, 'FrameRate', 900, 'AcceptanceAngle', pi / 2);
    s.RfData = support.noise([257, 4, 4, 21], 2) + 3 * s.RfData;
    images = support.call(support.with(s, 'OutputType', 'complex'));
    depths = interp1(s.Setup.Surfaces.X, s.Setup.Surfaces.Z, s.MediumX, 'spline')';
    speeds = [970, 1560, 3200, 1540];
    speeds = speeds(1 + (s.MediumZ' > 1.3e-3) + (s.MediumZ' > depths(1, :)) + (s.MediumZ' > depths(2, :)));
    filters = {'none', []; 'polynomial', 0; 'polynomial', 3; 'svd', 1; 'svd', 4};
    for k = 1:size(filters, 1)
        t = support.with(s, 'ClutterFilter', filters{k, 1}, 'ClutterOrder', filters{k, 2});
        [~, power, lagOne] = oracle.flow(images, filters{k, :});
        [velocity, info] = support.call(support.with(t, 'OutputType', 'velocity'));
        verifyLessThan(testCase, support.misfit(info.Power, power), 1e-5);
        % A pixel that only rays along the bone reach has no signal, and no velocity.
        turns = sign(lagOne) + (lagOne == 0);
        % Noise can pass for a velocity past the Nyquist limit, which is scaled by the echo's own frequency.
        angles = -4 * pi * 2.5e6 / 900 * velocity ./ speeds;
        isPlain = abs(angles) < pi + 1e-5;
        verifyLessThan(testCase, [max(abs(exp(1i * angles(isPlain)) - turns(isPlain))), mean(~isPlain(:))], ...
                       [1e-3, 0.01]);
        verifyEqual(testCase, support.call(support.with(t, 'OutputType', 'power')), info.Power);
    end
end

function testDefaultsAndRates(testCase)
    restore = tui.internal.quietly('TUI:aliased', 'TUI:droppedFrame'); %#ok<NASGU>
    s = support.scene(4, 'OutputType', 'velocity', 'FrameRate', 1000);
    s.RfData = int32(support.noise([257, 4, 4, 6], 2));
    velocity = support.call(s);
    status = TUI_Main('status');
    verifyEqual(testCase, {support.frame(s.RfData), support.frame(0 * s.RfData)}, {velocity, 0 * velocity});
    verifyEqual(testCase, TUI_Main('status'), status);
    stated = support.with(support.without(s, 'FrameRate'), 'PulseRepetitionFrequency', 4000, ...
                          'ClutterFilter', 'auto', 'ClutterOrder', 'auto', 'MotionCorrection', 'auto');
    verifyEqual(testCase, support.call(stated), velocity);
    % An order with no filter is the polynomial's.
    [byOrder, info] = support.call(support.with(s, 'ClutterOrder', 1));
    verifyEqual(testCase, {info.ClutterFilter, info.ClutterOrder}, {'polynomial', 1});
    verifyEqual(testCase, support.call(support.with(s, 'ClutterFilter', 'polynomial', 'ClutterOrder', 1)), byOrder);
end

function testTheRotatingDisk(testCase)
    support.fullSize(testCase);
    data = support.recording(testCase, 'rotating_disk_pw');
    s = support.with(support.planeWaves(data), 'RfData', reshape(data.rf, 334, 128, 1, 32), 'FNumber', 1.4, ...
                     'MediumX', data.truth.bmode_x, 'MediumZ', data.truth.bmode_z);
    % The authors' image has this band.
    images = double(support.call(support.with(s, 'Bandwidth', data.bandwidth_percent / 100)));
    decibels = max(20 * log10(images(:, :, 1) / max(max(images(:, :, 1)))), -30);
    likeness = corrcoef([decibels(:), reshape(double(data.truth.bmode(:, :, 1)), [], 1)]);

    velocity = support.call(support.with(s, 'OutputType', 'velocity', 'ClutterFilter', 'none', ...
                                         'PulseRepetitionFrequency', data.prf));
    [x, z] = meshgrid(s.MediumX, s.MediumZ);
    inside = hypot(x + 0.77e-3, z - 22.5e-3) < 7e-3;
    line = polyfit(x(inside), double(velocity(inside)), 1);
    support.record('disk: correlation, slope per s, centre in mm', [likeness(1, 2), line(1), -1e3 * line(2) / line(1)]);
    verifyLessThan(testCase, 0.9, likeness(1, 2));
    verifyLessThan(testCase, abs([line(1) - 61.5, line(2) / line(1) - 0.77e-3]), [2, 0.1e-3]);
end

function testAVesselUnderASkull(testCase)
    support.fullSize(testCase);
    [s, vessel] = support.vessel();
    [velocity, info] = support.call(support.with(s, 'OutputType', 'velocity', 'ClutterFilter', 'svd', ...
                                                 'ClutterOrder', 3, 'MotionCorrection', 'none'));
    verifyEqual(testCase, info.Surfaces.Found, [true, true]);

    [x, z] = meshgrid(s.MediumX, s.MediumZ);
    across = (x - vessel.centre(1)) * vessel.along(2) - (z - vessel.centre(2)) * vessel.along(1);
    power = double(info.Power);
    bright = power > max(power(:)) / 8;
    offset = sum(across(bright) .* power(bright)) / sum(power(bright));
    speed = mean(double(velocity(abs(across) < vessel.radius))) / (vessel.speed * vessel.along(2));

    images = support.call(support.with(s, 'OutputType', 'complex', 'Surfaces', info.Surfaces));
    [~, plainPower, lagOne] = oracle.flow(images, 'svd', 3);
    plainVelocity = -1540 * s.Setup.FrameRate * angle(lagOne) / (4 * pi * 2.5e6);
    misfits = [support.misfit(power, plainPower), support.misfit(velocity(bright), plainVelocity(bright))];
    support.record('vessel: offset in mm, share of its speed, misfits to svd', [1e3 * offset, speed, misfits]);
    verifyLessThan(testCase, [abs(offset), abs(speed - 1), misfits], [0.2e-3, 0.15, 1e-3, 1e-3]);
    verifyLessThan(testCase, 30 * median(power(abs(across) > 2e-3)), median(power(abs(across) < vessel.radius)));
end

function testEnsemblesThatAreRefused(testCase)
    s = support.scene(4, 'OutputType', 'power');
    support.refuses(testCase, @() support.call(s), 'TUI:size', '1 frame', 'at least 2', 'dimension 4');
    s.RfData = support.noise([257, 4, 4, 3], 2);
    refuse = @(changes, varargin) support.refuses(testCase, @() support.call(support.with(s, changes{:})), varargin{:});
    refuse({'ClutterOrder', 2}, 'TUI:value', 'ClutterOrder is 2', 'all 3 frames', 'at least 4');
    refuse({'ClutterOrder', 3, 'ClutterFilter', 'svd'}, 'TUI:value', 'ClutterOrder is 3', 'all 3 frames');
    refuse({'OutputType', 'velocity'}, 'TUI:missingField', 'FrameRate', 'PulseRepetitionFrequency');
    refuse({'OutputType', 'velocity', 'FrameRate', 500, 'PulseRepetitionFrequency', 500}, 'TUI:value', '500', '125');
end
