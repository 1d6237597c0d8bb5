function tests = testMedium()
    % TESTMEDIUM  What was given is checked against the first frame with echoes, and a gel pad is not taken for bone.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [s, data] = head(testCase, name)
    support.fullSize(testCase);
    [s, data] = support.lifelike(testCase, name);
    s = support.with(s, 'MediumX', (-2:2) * 1e-3, 'MediumZ', (0:8:40) * 1e-3);
end

function says(testCase, s, words)
    [id, message] = support.warned(@() support.call(s));
    if isempty(words)
        verifyEqual(testCase, id, '', message);
    else
        verifyEqual(testCase, id, 'TUI:wrongMedium', [words, ': ', message]);
        verifySubstring(testCase, message, words);
    end
end

function testAWrongValueIsNamed(testCase)
    [s, data] = head(testCase, 'temple_a');
    faces = support.trueFaces(data);
    cases = {{'BoneSoundSpeed', 2300}, 'BoneSoundSpeed is 2300'
             {'StartTime', data.t0 + 1.5e-6}, 'StartTime'
             {'StartTime', data.t0 - 1.5e-6}, 'StartTime'
             {'WaterSoundSpeed', 1450}, 'WaterSoundSpeed is 1450'
             {'Surfaces', setfield(faces, 'Z', faces.Z + 2e-3)}, 'outer face'
             {'Surfaces', setfield(faces, 'Z', faces.Z + [0, 2e-3])}, 'inner face'
             {'Surfaces', setfield(faces, 'X', faces.X + 0.1)}, 'outer face'
             {'Surfaces', faces}, ''
             {'BoneSoundSpeed', data.c_bone, 'WaterSoundSpeed', 1540}, ''};
    for k = 1:size(cases, 1)
        says(testCase, support.with(s, cases{k, 1}{:}), cases{k, 2});
    end
end

function testAMapThatMissesTheSkull(testCase)
    [s, data] = head(testCase, 'skull_shear');
    t = data.truth;
    for name = {'BoneSoundSpeed', 'BrainSoundSpeed', 'LenseSoundSpeed', 'LenseThickness'}
        s = support.without(s, name{1});
    end
    map = @(x, z, rows) struct('X', t.map_x + x, 'Z', t.map_z(rows) + z, 'Speed', t.map_speed(rows, :));
    mapped = @(x, z, rows) support.with(s, 'ProcessingType', 3, 'SoundSpeedMap', map(x, z, rows));
    whole = 1:numel(t.map_z);
    says(testCase, mapped(0, 0, whole), '');
    says(testCase, mapped(0, 0.1, whole), 'only its edge');
    says(testCase, mapped(0.1, 0, whole), 'only its edge');
    says(testCase, mapped(0, 0, t.map_z < 9e-3), 'inner face');
    says(testCase, mapped(0, 0, t.map_z < 5e-3), 'outer face');
end

function testAPointUnderASilentSkullIsNoFace(testCase)
    probe = tui.probe(0.3e-3, 24, 2.5e6);
    faces = struct('X', [-10; 10] * 1e-3, 'Z', [4, 7; 4, 7] * 1e-3);
    [rf, Setup] = tui.simulate(probe, [0, 18e-3], 'Surfaces', faces, 'SkullEcho', [0, 0]);
    imager = tui.Imager(probe, 0, 18e-3, Setup, 'Surfaces', faces, 'Backend', support.backend());
    verifyEqual(testCase, support.warned(@() imager.reconstruct(rf)), '');
end

function testTheFirstFrameWithEchoesIsCheckedAndNoOther(testCase)
    s = support.with(head(testCase, 'skull_shear'), 'BoneSoundSpeed', 2300);
    support.warned(@() support.call(support.with(s, 'RfData', 0 * s.RfData)));
    ids = arrayfun(@(~) support.warned(@() support.frame(s.RfData)), 1:2, 'UniformOutput', false);
    verifyEqual(testCase, ids, {'TUI:wrongMedium', ''});
    says(testCase, s, 'BoneSoundSpeed');
end

function testTheSkullUnderAGelPadIsFound(testCase)
    support.fullSize(testCase);
    [probe, x] = deal(tui.probe('P4-1'), (-16:0.1:16)' * 1e-3);
    record = @(depth, points) tui.simulate(probe, points, 'SkullDepth', depth, 'BoneAttenuation', 1000, ...
                                           'NumberOfSamples', 800, ...
                                           'TransmitDelays', tui.planeWaves(probe, (-9:3:9) * pi / 180));
    % The skin under the pad is in the default range, or beyond it too.
    [near, Setup] = record(6e-3, [0, 44e-3]);
    imager = tui.Imager(probe, 0, 40e-3, Setup, 'Backend', support.backend());
    [before, info] = imager.reconstruct(near);
    for skin = [18e-3, 25e-3]
        rf = record(skin + 4e-3, [x, skin + 0 * x, 0.05 + 0 * x]);
        [~, ~, ~, deep] = support.warned(@() imager.reconstruct(rf));
        verifyEqual(testCase, interp1(deep.Surfaces.X, deep.Surfaces.Z, 0), skin + [4e-3, 8e-3], 'AbsTol', 0.1e-3);
    end
    [after, again] = imager.reconstruct(near);
    verifyEqual(testCase, {after, again.Surfaces}, {before, info.Surfaces});
end
