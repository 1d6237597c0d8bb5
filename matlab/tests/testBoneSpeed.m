function tests = testBoneSpeed()
    % TESTBONESPEED  The bone's speed from the head wave.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [speed, quality] = measure(s)
    [speed, quality] = tui.boneSpeed(s.Setup, s.RfData, s.ElementX, s.ElementZ);
end

function s = unknownSkull(testCase, name)
    s = support.without(support.head(support.recording(testCase, name)), 'BoneSoundSpeed');
    s.RfData = s.RfData(1:300, :, :);
end

function testTheFullWaveSkull(testCase)
    small = support.scene(3, 'SessionId', 1);
    image = support.call(small);
    [id, ~, speed, quality] = support.warned(@() measure(unknownSkull(testCase, 'skull_curved')));
    support.record('bone speed, quality', [speed, quality]);
    verifyLessThan(testCase, [abs(speed / 3200 - 1), 0.7, quality], [0.02, quality, 1]);
    status = TUI_Main('status');
    verifyEqual(testCase, {id, status.Sessions, support.call(small, 0)}, {'', 1, image});
end

function testIqInAScannersBuffer(testCase)
    s = support.with(unknownSkull(testCase, 'skull_curved'), 'ReceiveChannel', 96:-1:1, 'NumberOfSamples', 150, ...
                     'AcquisitionStart', 1 + 150 * (0:95));
    iq = support.toIq(s, 2.5e6);
    s = support.with(s, 'SamplingFrequency', 5e6, 'RfData', reshape(permute(iq(1:2:end, end:-1:1, :), [1, 3, 2]), ...
                                                                    [], 96));
    verifyLessThan(testCase, abs(measure(s) / 3200 - 1), 0.02);
end

function testAnOffsetChangesNothing(testCase)
    s = unknownSkull(testCase, 'skull_curved');
    s.RfData = round(double(s.RfData) / max(abs(double(s.RfData(:)))) * 2e4);
    [speed, quality] = measure(s);
    verifyLessThan(testCase, abs(speed / 3200 - 1), 0.02);
    offsets = 100 * (mod(37 * (1:96), 96) - 48);
    for rf = {int16(s.RfData + offsets), uint16(s.RfData + offsets + 32768)}
        [id, ~, sameSpeed, sameQuality] = support.warned(@() measure(support.with(s, 'RfData', rf{1})));
        verifyEqual(testCase, id, '');
        verifyEqual(testCase, [sameSpeed / speed, sameQuality], [1, quality], 'AbsTol', 1e-4);
    end
end

function testALensDelayInStartTimeChangesNothing(testCase)
    s = support.with(unknownSkull(testCase, 'skull_curved'), 'Surfaces', trueSurfaces(testCase));
    firing = [1:6, 91:96];
    s = support.with(s, 'TransmitElement', firing, 'RfData', double(s.RfData(:, :, firing)));
    [speed, quality] = measure(s);
    verifyLessThan(testCase, abs(speed / 3200 - 1), 0.02);
    % In the last two, the user has moved StartTime under half of the way back, and over half.
    [start, delay] = deal(s.Setup.StartTime, 2e-6);
    for change = {{'StartTime', start - delay, 'LensCorrection', delay}, ...
                  {'StartTime', start - delay, 'lenscorrection', delay}, ...
                  {'StartTime', start - delay, 'LensCorrection', [delay, start - 1.4 * delay]}, ...
                  {'LensCorrection', [delay, start - 0.6 * delay]}}
        [sameSpeed, sameQuality] = measure(support.with(s, change{1}{:}));
        verifyEqual(testCase, [sameSpeed / speed, sameQuality], [1, quality], 'AbsTol', 1e-4);
    end
    support.refuses(testCase, @() measure(support.with(s, 'LensCorrection', 2)), 'TUI:value', 'LensCorrection');
end

function testARowThatCannotBeUsedWarns(testCase)
    s = support.without(support.layered(4, 'Perio_ZEnd', 20), 'Surfaces'); %#ok<NASGU>
    verifySubstring(testCase, evalc('measure(s);'), 'no image rows for Perio_ZEnd');
end

function testWhatCannotBeTrustedIsNan(testCase)
    s = unknownSkull(testCase, 'skull_curved');
    flat = struct('X', 0, 'Z', [6e-3, 9e-3]);
    cases = {unknownSkull(testCase, 'no_bone'), 'outer surface was not found'
             support.with(unknownSkull(testCase, 'no_bone'), 'Surfaces', flat), 'no head wave stands out'
             support.with(s, 'RfData', double(s.RfData) + support.noise(size(s.RfData), 2) / 2), ...
             'no head wave stands out'
             support.with(s, 'TransmitElement', 48, 'RfData', s.RfData(:, :, 48), 'Surfaces', flat), 'no offset is long'
             support.with(s, 'TransmitElement', 1:20, 'RfData', s.RfData(:, :, 1:20), ...
                          'Surfaces', trueSurfaces(testCase)), 'one direction only'};
    for k = 1:size(cases, 1)
        [id, message, speed] = support.warned(@() measure(cases{k, 1}));
        verifyEqual(testCase, {id, speed}, {'TUI:boneSpeed', NaN});
        verifySubstring(testCase, message, cases{k, 2});
    end
end

function surfaces = trueSurfaces(testCase)
    data = support.recording(testCase, 'skull_curved');
    surfaces = struct('X', data.truth.surface_x(:), 'Z', data.truth.outer_z(:));
end

function testBadInputs(testCase)
    support.refuses(testCase, @() measure(support.layered(4, 'TransmitDelays', zeros(1, 4))), 'TUI:value', ...
                    'single-element');
    support.refuses(testCase, @() measure(support.without(support.layered(4), 'CenterFrequency')), ...
                    'TUI:missingField', 'CenterFrequency');
    support.refuses(testCase, @() measure(support.layered(4, 'Setup', 1)), 'TUI:class', 'Setup is a double');
end
