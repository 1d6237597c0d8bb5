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
