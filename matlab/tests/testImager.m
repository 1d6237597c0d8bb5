function tests = testImager()
    % TESTIMAGER  tui.Imager gives the call's image, and uploads only when it must.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [image, uploaded] = withUpload(imager, rf)
    [image, info] = imager.reconstruct(rf);
    uploaded = info.Uploaded;
end

function verifyFrame(testCase, imager, s, uploads)
    [image, uploaded] = withUpload(imager, s.RfData);
    verifyEqual(testCase, {image, uploaded}, {support.call(s), uploads});
end

function testItUploadsAtFirstAndAfterAChange(testCase)
    s = support.layered(5);
    imager = support.imager(s);
    verifyFrame(testCase, imager, s, true);
    verifyFrame(testCase, imager, s, false);
    imager.set('fs', 10e6, 'lensthickness', 1.3e-3);
    verifyFrame(testCase, imager, s, false);
    imager.set('fs', 9e6, 'BONESOUNDSPEED', 3000, 'mediumz', s.MediumZ(1:20));
    s = support.with(s, 'SamplingFrequency', 9e6, 'BoneSoundSpeed', 3000, 'MediumZ', s.MediumZ(1:20));
    verifyFrame(testCase, imager, s, true);
    verifyEqual(testCase, {imager.Setup.SamplingFrequency, imager.MediumX, imager.MediumZ}, ...
                {9e6, s.MediumX, s.MediumZ});
    verifyFrame(testCase, imager, support.with(s, 'RfData', cat(4, s.RfData, -s.RfData)), false);
    verifyFrame(testCase, imager, support.with(s, 'RfData', s.RfData(1:200, :, :)), true);
    verifyEqual(testCase, imager.reconstruct(s.RfData), support.call(s));
end

function testOutputDeviceChangesWithNoUpload(testCase)
    s = support.layered(5);
    imager = support.imager(s);
    [expected, info] = imager.reconstruct(s.RfData);
    imager.set('OutputDevice', 'gpu');
    try
        [image, uploaded] = withUpload(imager, s.RfData);
        verifyEqual(testCase, {class(image), gather(image), uploaded}, {'gpuArray', expected, false});
    catch problem
        % The CPU, Octave and a MATLAB with no GPU library have no gpuArray to give.
        ids = struct('cpu', 'TUI:value', 'gpu', 'TUI:gpu');
        verifyEqual(testCase, problem.identifier, ids.(info.Backend));
        verifySubstring(testCase, problem.message, 'Setup.OutputDevice is ''gpu'', but');
    end
    % The toolbox's own calls stay on the host.
    verifyEqual(testCase, class(imager.travelTimes([0, 9e-3], info.Surfaces)), 'double');
    imager.set('OutputDevice', []);
    verifyFrame(testCase, imager, s, false);
end

function testSurfacesChangeWithNoUpload(testCase)
    s = support.layered(5);
    imager = support.imager(s);
    imager.reconstruct(s.RfData);
    s.Setup.Surfaces.Z = s.Setup.Surfaces.Z + 1e-3;
    imager.set('Surfaces', s.Setup.Surfaces);
    verifyFrame(testCase, imager, s, false);
    imager.set('Surfaces', []);
    [~, ~, image, uploaded] = support.warned(@() withUpload(imager, s.RfData));
    [~, ~, searched] = support.warned(@() support.call(support.without(s, 'Surfaces')));
    verifyEqual(testCase, {image, uploaded, isequal(image, support.call(s))}, {searched, false, false});
end

function testANewValueReplacesItsRival(testCase)
    s = support.scene(5, 'TransmitElement', [1, 5], 'FNumber', 2);
    imager = support.imager(s);
    delays = [0, 0, 0, 0, 0; 0, 1, 2, 3, 4] * 1e-8;
    imager.set('TransmitDelays', delays, 'TransmitElement', [], 'AcceptanceAngle', 1);
    verifyFrame(testCase, imager, support.scene(5, 'TransmitDelays', delays, 'AcceptanceAngle', 1), true);
end

function testTheTypeFollowsFromWhatIsGiven(testCase)
    cases = {'L7-4', {}, 1, []; 'P4-1', {}, 2, 0; 'P4-1', {'LensThickness', 0}, 1, []
             'P4-1', {'BoneSoundSpeed', 3200}, 2, []; 'L7-4', {'BoneSoundSpeed', 5900, 'NumberOfSurfaces', 1}, 2, 1
             'P4-1', {'ProcessingType', 1, 'BoneSoundSpeed', 3200}, 1, []};
    for row = cases'
        imager = tui.Imager(row{1}, 0, 0, row{2}{:});
        Setup = imager.Setup;
        verifyEqual(testCase, {Setup.ProcessingType, oracle.field(Setup, 'NumberOfSurfaces', []), ...
                               Setup.WaterSoundSpeed}, {row{3}, row{4}, 1540});
    end
    imager = tui.Imager('P4-1', 0, 0, 'Fs', 1e7, 'OuterDepthRange', [3, 9] * 1e-3);
    support.refuses(testCase, @() imager.reconstruct(zeros(2, 96, 96)), 'TUI:missingField', 'BoneSoundSpeed', ...
                    'imager.calibrate');
end

function testARecordingThatWasReadWithALensTakesABone(testCase)
    r = tui.read(support.fixture('one_wave.uff'), 'LensThickness', 1e-3, 'LensSoundSpeed', 970);
    [plain, corrected] = deal(tui.Imager(r, 0, 0), tui.Imager(r, 0, 0, 'BoneSoundSpeed', 3200));
    verifyEqual(testCase, {plain.Setup.ProcessingType, plain.Setup.NumberOfSurfaces}, {2, 0});
    verifyEqual(testCase, {corrected.Setup.ProcessingType, isfield(corrected.Setup, 'NumberOfSurfaces')}, {2, false});
end

function testImagersLeaveEachOtherAndSessionZeroAlone(testCase)
    scenes = {support.scene(3), support.layered(4), support.scene(3, 'WaterSoundSpeed', 1400)};
    images = cellfun(@(s) support.call(s), scenes, 'UniformOutput', false);
    rng(5);
    stream = rand(1, 3);
    rng(5);
    [one, two] = deal(support.imager(scenes{1}), support.imager(support.with(scenes{2}, 'SessionId', 0)));
    for turn = 1:2
        verifyEqual(testCase, {one.reconstruct(scenes{1}.RfData), two.reconstruct(scenes{2}.RfData), ...
                               support.frame(scenes{3}.RfData)}, images);
    end
    verifyEqual(testCase, {support.sessions(), rand(1, 3)}, {3, stream});
    delete(one);
    verifyEqual(testCase, {support.sessions(), two.reconstruct(scenes{2}.RfData)}, {2, images{2}});
    clear two;
    verifyEqual(testCase, {support.sessions(), support.frame(scenes{3}.RfData)}, {1, images{3}});
    if tui.internal.isOctave()
        support.refuses(testCase, @() one.reconstruct(scenes{1}.RfData), 'TUI:noSession', 'deleted');
    end
end

function testAfterAClearItUploadsAgainAndKeepsItsOwnSession(testCase)
    % The newcomer's data has the same size, so a shared id would give a wrong image and no error.
    [s, other] = deal(support.scene(3), support.scene(3, 'WaterSoundSpeed', 1400));
    imager = support.imager(s);
    imager.reconstruct(s.RfData);
    clear TUI_Main;
    verifyEqual(testCase, support.sessions(), 0);
    newcomer = support.imager(other);
    verifyFrame(testCase, newcomer, other, true);
    verifyFrame(testCase, imager, s, true);
    verifyFrame(testCase, newcomer, other, false);
end

function testClearFunctionsClearAllAndExit(testCase)
    code = ['s = support.scene(3); a = support.imager(s); image = a.reconstruct(s.RfData); clear functions; ', ...
            'b = support.imager(s, ''Fs'', 9e6); b.reconstruct(s.RfData); a.set(''Fs'', 10e6); ', ...
            'assert(isequal(a.reconstruct(s.RfData), image) && support.sessions() == 2); delete(a); ', ...
            'assert(support.sessions() == 1); clear all; assert(support.sessions() == 0); ', ...
            's = support.scene(3); a = support.imager(s); a.reconstruct(s.RfData)(1)'];
    output = support.succeeds(testCase, support.octave(testCase, code));
    verifyTrue(testCase, isempty(regexp(output, 'warning|error', 'once')), output);
end

function testDataAsPeopleHoldIt(testCase)
    s = support.scene(5, 'TransmitDelays', (0:4) * 1e-8);
    s.RfData = int16(s.RfData);
    clean = support.call(s);
    probe = struct('elementX', s.ElementX', 'ELEMENTZ', int8(s.ElementZ'), 'fc', single(2.5e6));
    imager = tui.Imager(probe, s.MediumX', s.MediumZ', struct('FS', int32(1e7), 'backend', upper(s.Setup.Backend)), ...
                        'transmitdelays', s.Setup.TransmitDelays');
    for rf = {s.RfData, double(s.RfData), reshape(s.RfData, [size(s.RfData), 1, 1])}
        verifyEqual(testCase, imager.reconstruct(rf{1}), clean);
    end
    support.refuses(testCase, @() imager.reconstruct(s.RfData'), 'TUI:size', 'permute');
    support.refuses(testCase, @() imager.reconstruct(repmat(s.RfData, 1, 1, 4)), 'TUI:size', 'dimension 4');
    support.refuses(testCase, @() imager.reconstruct({s.RfData}), 'TUI:class', 'cell');
    verifyFrame(testCase, imager, s, false);
end

function testBadSettingsLoseNothing(testCase)
    s = support.scene(3);
    imager = support.imager(s);
    imager.reconstruct(s.RfData);
    cases = {{'FNumber', 2, 'BoneSoundSped', 3200}, 'TUI:value', {'BoneSoundSped', '''BoneSoundSpeed'''}
             {'FNumber'}, 'TUI:nrhs', {'no value'}
             {2, 'FNumber'}, 'TUI:class', {'expected a name'}
             {'SessionId', 3}, 'TUI:value', {'session of its own'}
             {struct('Fs', 1e7, 'samplingfrequency', 2e7)}, 'TUI:value', {'SamplingFrequency', 'differ'}};
    for row = cases'
        support.refuses(testCase, @() imager.set(row{1}{:}), row{2}, row{3}{:});
    end
    verifyFrame(testCase, imager, s, false);
    imager.set('Fs', 10);
    support.refuses(testCase, @() imager.reconstruct(s.RfData), 'TUI:value', 'SamplingFrequency', 'MHz');
    imager.set('Fs', 10e6, struct('Subject', 7, 'FNumbr', 1));
    [id, message, image] = support.warned(@() imager.reconstruct(s.RfData));
    verifyEqual(testCase, {id, image}, {'TUI:unknownField', support.call(s)}, message);
    support.refuses(testCase, @() tui.Imager('P4-1', 0), 'TUI:nrhs', 'probe, x, z');
end

function testOnlyANearNameIsOffered(testCase)
    for row = {'Windwo', 'Window'; 'BoneSpeed', 'BoneSoundSpeed'; 'f_number', 'FNumber'; 'Kep', 'Keep'}'
        support.refuses(testCase, @() tui.Imager('P4-1', 0, 0, row{1}, 1), 'TUI:value', ['nearest is ''', row{2}]);
    end
    for name = {'Compound', 'Apodization', 'TransmitAngles', 'c', '100%s'}
        support.refuses(testCase, @() tui.Imager('P4-1', 0, 0, name{1}, 1), 'TUI:value', ...
                        ['no setting ''', name{1}, '''. See help']);
    end
end

function testALensCorrectionGoesWithItsSetup(testCase)
    converted = struct('ProcessingType', 1, 'StartTime', 1e-6, 'LensCorrection', [2e-6, 1e-6]);
    imager = tui.Imager('P4-1', 0, 0, converted, 'StartTime', 1.1e-6, 'ProcessingType', 2);
    verifyEqual(testCase, oracle.field(imager.Setup, 'LensCorrection', []), [2e-6, 1e-6]);
    imager.set(struct('ProcessingType', 2, 'StartTime', 1.1e-6));
    verifyEqual(testCase, oracle.field(imager.Setup, 'LensCorrection', []), [2e-6, 1e-6]);
    imager.set(struct('ProcessingType', 2, 'StartTime', 0));
    verifyEqual(testCase, oracle.field(imager.Setup, 'LensCorrection', []), []);
end

function testTimesNeedNoRecord(testCase)
    imager = tui.Imager('P4-1', 0, 0, 'StartTime', 1e-3, 'LensCorrection', 1e-6);
    [id, ~, times] = support.warned(@() imager.travelTimes([0, 30e-3]));
    verifyEqual(testCase, id, '');
    verifyEqual(testCase, min(times), 1.3e-3 / 970 + 28.7e-3 / 1540, 'AbsTol', 1e-9);
end

function testItKnowsEveryFieldThatTheCallReads(testCase)
    % The call warns of a field that is one letter short of its own.
    [~, names, parts] = tui.internal.inputName('');
    fields = names(~strcmp(parts, 'Geometry') & cellfun(@numel, names) > 5);
    verifyLessThan(testCase, 40, numel(fields));
    s = support.scene(1);
    for field = setdiff(fields, fieldnames(s.Setup)')
        [id, message] = support.warned(@() support.call(support.with(s, field{1}([1:end - 2, end]), 1)));
        verifyEqual(testCase, {id, tui.internal.inputName(lower(field{1}))}, {'TUI:unknownField', field{1}});
        verifySubstring(testCase, message, ['Setup.', field{1}, ' is absent']);
    end
    verifyEqual(testCase, cellfun(@tui.internal.inputName, {'fs', 'T0', 'lensthickness', '-', 'Lens'}, ...
                                  'UniformOutput', false), ...
                {'SamplingFrequency', 'StartTime', 'LenseThickness', '', ''});
end

function testABoneOnATypeOneSetupWarnsButTheProbesLensDoesNot(testCase)
    Setup = struct('ProcessingType', 1, 'Fs', 1e7, 'TransmitElement', 1, 'Backend', support.backend());
    imager = tui.Imager('P4-1', 0, 40e-3, Setup);
    verifyEqual(testCase, support.warned(@() imager.reconstruct(zeros(700, 96))), '');
    for field = {'BoneSoundSpeed', 3200; 'LenseThickness', 2e-3}'
        imager.set(field{:});
        [id, message] = support.warned(@() imager.reconstruct(zeros(700, 96)));
        verifyEqual(testCase, id, 'TUI:unusedField');
        verifySubstring(testCase, message, field{1});
        verifySubstring(testCase, message, 'ProcessingType is 1');
    end
end
