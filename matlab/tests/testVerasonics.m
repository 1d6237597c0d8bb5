function tests = testVerasonics()
    % TESTVERASONICS  Workspaces that are built from a recording give the direct call's image.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function s = recorded(testCase, type, delayed)
    % Six frames of three transmits, each louder than the last.
    data = support.recording(testCase, 'no_bone');
    s = support.with(support.head(data), 'ProcessingType', type, 'NumberOfSurfaces', 0, 'OutputType', 'complex', ...
                     'MediumX', (-10:10) * 0.2e-3, 'MediumZ', 20e-3 + (-10:10) * 0.2e-3, 'Window', 'hann');
    s = support.with(s, 'TransmitElement', data.tx_element([9, 3, 12]), 'RfData', data.rf(1:400, :, [9, 3, 12]));
    if delayed
        delays = NaN(3, 96);
        delays(:, data.tx_element) = 1e-6 + sind([-3; 0; 3]) * reshape(data.element_x(data.tx_element), 1, []) / 1540;
        s = support.with(support.without(s, 'TransmitElement'), 'TransmitDelays', delays, ...
                         'RfData', support.compound(data.rf(1:400, :, :), data.fs, delays(:, data.tx_element)));
    end
    s.RfData = int16(double(s.RfData) .* reshape(1:6, 1, 1, 1, 6) / 2);
end

function periods = lensPeriods()
    periods = 1.3e-3 / 970 * 2.5e6;
end

function s = converted(s, workspace, varargin)
    % The scene with all that tui.fromVerasonics gives in place of its own.
    if s.Setup.ProcessingType == 2
        varargin = [varargin, {'LensThickness', s.Setup.LenseThickness, 'lenssoundspeed', s.Setup.LenseSoundSpeed}];
    end
    own = s.Setup;
    restore = tui.internal.quietly('TUI:unknownTiming'); %#ok<NASGU>
    [s.Setup, s.RfData, s.ElementX, s.ElementZ] = tui.fromVerasonics(workspace, varargin{:});
    s = support.with(s, 'Backend', own.Backend, 'OutputType', 'complex', 'Window', 'hann', 'NumberOfSurfaces', 0, ...
                     'Bandwidth', oracle.field(own, 'Bandwidth', 1));
end

function testEverySupportedForm(testCase)
    forms = {1, false, 'mm', 1; 2, false, 'wavelengths', 3; 1, true, 'wavelengths', 2; 2, true, 'mm', 1};
    for k = 1:size(forms, 1)
        s = recorded(testCase, forms{k, 1:2});
        scanner = converted(s, support.verasonics(s, forms{k, 3}, 'NS200BW', forms{k, 4}, lensPeriods()));
        verifyLessThan(testCase, support.misfit(support.call(scanner), support.call(s)), 1e-3);
        verifyEqual(testCase, isfield(scanner.Setup, 'ReceiveChannel'), forms{k, 4} == 1);
    end
end

function testTheLensDelayInStartTimeIsNamed(testCase)
    w = support.verasonics(recorded(testCase, 1, false), 'mm', 'NS200BW', 1, lensPeriods());
    % A delay that all the single elements share goes into StartTime too.
    [w.TX.Delay] = deal(2 * ones(1, 96));
    plain = tui.fromVerasonics(w);
    layered = tui.fromVerasonics(w, 'LensThickness', 1.3e-3, 'LensSoundSpeed', 970);
    verifyEqual(testCase, [plain.LensCorrection, sum(plain.LensCorrection)], ...
                [2 * lensPeriods() / plain.CenterFrequency, plain.StartTime, layered.StartTime], 'AbsTol', 1e-15);
    w.Trans.lensCorrection = 0;
    verifyEqual(testCase, [isfield(layered, 'LensCorrection'), isfield(tui.fromVerasonics(w), 'LensCorrection')], ...
                [false, false]);
end

function testAPointUnderALensLandsInItsPlaceByEveryRoute(testCase)
    % The lens's delay is worth 2 mm of depth. Where the medium has no lens, z counts from its outer face.
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    lens = {'LensThickness', 1.3e-3, 'LensSoundSpeed', 970};
    [bare, probe] = deal(tui.probe(0.295e-3, 16, 2.5e6), tui.probe(0.295e-3, 16, 2.5e6, lens{:}));
    [s.RfData, s.Setup] = tui.simulate(probe, [0, 20e-3], 'TransmitDelays', zeros(1, 16), 'StartTime', 0);
    [s.RfData, s.ElementX, s.ElementZ] = deal(1e4 * s.RfData / max(s.RfData(:)), probe.ElementX, probe.ElementZ);
    [z, backend] = deal((18:0.02:22) * 1e-3, {'Backend', support.backend()});
    map = struct('X', (-3:0.05:3) * 1e-3, 'Z', (0.025:0.05:23) * 1e-3);
    map.Z = [-map.Z(1), map.Z];
    map.Speed = repmat(1540 - 570 * (map.Z' < 1.3e-3), 1, numel(map.X));
    for sampleMode = {'NS200BW', 'BS100BW'}
        workspace = support.verasonics(s, 'mm', sampleMode{1}, 1, lensPeriods());
        [plain, rf] = tui.fromVerasonics(workspace);
        [layered, layeredRf] = tui.fromVerasonics(workspace, lens{:});
        imaged = @(array, data, varargin) reconstruct(tui.Imager(array, 0, z, varargin{:}, backend{:}), data);
        added = getfield(support.with(struct('Setup', plain), 'ProcessingType', 2, 'NumberOfSurfaces', 0, ...
                                      lens{:}, backend{:}), 'Setup');
        save('run.mat', '-struct', 'workspace', '-v7');
        stored = struct('rf', rf, 'Setup', rmfield(plain, 'ProcessingType'));
        save('converted.mat', '-struct', 'stored', '-v7');
        batched = @(varargin) batchImage(varargin{1:2}, z, varargin{3:end}, backend{:});
        routes = {@() imaged(bare, rf, plain)
                  @() imaged(probe, rf, plain)
                  @() imaged(bare, layeredRf, layered, 'NumberOfSurfaces', 0)
                  @() imaged(probe, rf, plain, 'ProcessingType', [])
                  @() imaged(bare, rf, added, 'StartTime', layered.StartTime)
                  @() imaged(bare, rf, plain, 'ProcessingType', 3, 'SoundSpeedMap', map)
                  @() TUI_Main(1, added, 0, z, [], rf, [], [], s.ElementX, s.ElementZ)
                  @() batched('run.mat', [])
                  @() batched('run.mat', probe)
                  @() batched('run.mat', [], 'SoundSpeedMap', map)
                  @() batched('converted.mat', bare)
                  @() batched('converted.mat', probe)};
        for k = 1:numel(routes)
            [id, message, image] = support.warned(routes{k});
            [~, row] = max(image);
            support.record([sampleMode{1}, ' depth in mm'], 1e3 * z(row));
            verifyEqual(testCase, id, '', message);
            verifyEqual(testCase, [k, z(row)], [k, 20e-3 - 1.3e-3 * ismember(k, [1, 2, 8, 11])], 'AbsTol', 0.05e-3);
        end
    end
end

function testALensThatTheScannerDisagreesWith(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [w, z] = deal(tui.sample('verasonics'), (29:0.05:34) * 1e-3);
    verifyEqual(testCase, w.Trans.lensCorrection, 1.3 * 1560 / 970, 'AbsTol', 1e-9);
    bone = {'BoneSoundSpeed', 3200, 'BrainSoundSpeed', 1540, 'Backend', support.backend()};
    % The second is Verasonics' own figure for the P4-1.
    for trial = {w.Trans.lensCorrection, ''; 2.464, 'TUI:lensMismatch'}'
        w.Trans.lensCorrection = trial{1};
        save('run.mat', '-struct', 'w', '-v6');
        r = tui.read('run.mat', 'Frames', 1);
        imager = tui.Imager(r, 0, z, tui.probe('P4-1'), bone{:});
        [id, message, image] = support.warned(@() imager.reconstruct(r.RfData));
        [~, row] = max(image);
        verifyEqual(testCase, id, trial{2}, message);
        verifyEqual(testCase, z(row), 32e-3, 'AbsTol', 0.1e-3);
        [id, message] = support.warned(@() tui.fromVerasonics(w, 'LensThickness', 1.3e-3, 'LensSoundSpeed', 970));
        [~, ~, report] = support.warned(@() tui.batch('run.mat', 'out', 'P4-1', 0, z, bone{:}));
        verifyEqual(testCase, {id, report.Identifier}, trial([2, 2])');
    end
    verifySubstring(testCase, message, '1.532 mm');
    verifyEqual(testCase, ...
                support.warned(@() tui.fromVerasonics(w, 'LensThickness', 1.532e-3, 'LensSoundSpeed', 970)), '');
end

function image = batchImage(file, probe, z, varargin)
    report = tui.batch(file, 'out', probe, 0, z, varargin{:});
    image = getfield(load(report.Result), 'Image');
end

function testBandwidthSampling(testCase)
    % The scanner's filter, which leaves no more of the band than each mode can hold, is a Gaussian here.
    for form = {'BS100BW', 0.7, 1, false; 'BS50BW', 0.35, 2, true; 'BS100BW', 0.7, 2, true; 'BS50BW', 0.35, 1, false}'
        s = support.with(recorded(testCase, form{3:4}), 'Bandwidth', form{2});
        time = (-60:60)' / 4;
        pulse = exp(-2 * (time * form{2} / 2).^2) .* cos(2 * pi * time);
        s.RfData = int16(convn(double(s.RfData), 8 * pulse / sum(abs(pulse)), 'same'));
        misfit = support.misfit(support.call(converted(s, support.verasonics(s, 'mm', form{1}, 2, lensPeriods()))), ...
                                support.call(s));
        support.record([form{1}, ' against RF'], misfit);
        verifyLessThan(testCase, misfit, 0.02);
    end
end

function testALiveLoopTakesEachBufferAsItIs(testCase)
    s = recorded(testCase, 2, true);
    workspace = support.verasonics(s, 'mm', 'NS200BW', 1, lensPeriods());
    images = support.call(converted(s, workspace));
    verifyEqual(testCase, support.frame(workspace.RcvData{1}(:, :, 1)), images(:, :, end));
end

function testAFileAndTheOtherConnector(testCase)
    s = recorded(testCase, 1, false);
    workspace = support.verasonics(s, 'mm', 'NS200BW', 1, 0);
    expected = converted(s, workspace);
    workspace.Trans.ConnectorES = workspace.Trans.Connector;
    workspace.Trans = rmfield(workspace.Trans, 'Connector');
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    save(fullfile(folder, '-run 50%d.mat'), '-v7', '-struct', 'workspace');
    verifyEqual(testCase, converted(s, '-run 50%d.mat'), expected);
end

function testOneModeOfAMixedSequence(testCase)
    s = recorded(testCase, 1, true);
    workspace = support.verasonics(s, 'mm', 'NS200BW', 1, lensPeriods());
    expected = converted(s, workspace);
    % A focused B-mode line in the spare rows of each frame.
    workspace.TX(4) = setfield(workspace.TX(1), 'focus', 50); %#ok<*SFLD>
    for frame = 1:6
        line = workspace.Receive(3 * frame);
        [line.acqNum, line.startSample, line.endSample] = deal(4, 1201, 1300);
        workspace.Receive(18 + frame) = line;
        workspace.Event(end + 1) = struct('tx', 4, 'rcv', 18 + frame);
    end
    [id, message, most] = support.warned(@() converted(s, workspace));
    verifyEqual(testCase, {id, most, converted(s, workspace, 'Mode', 1)}, {'TUI:mixedSequence', expected, expected});
    verifySubstring(testCase, message, '2 is 1 x 1 transmits from Receive(19)');
    verifyEqual(testCase, converted(s, workspace, 'Receives', 1:18), expected);

    [workspace.Receive(1:18).bufnum] = deal(2);
    workspace.RcvData{2} = workspace.RcvData{1};
    workspace.Resource.RcvBuffer = struct('lastFrame', {4, 1});
    verifyEqual(testCase, converted(s, workspace, 'Buffer', 2), expected);
end

function testWhatIsRefusedByName(testCase)
    w = support.verasonics(recorded(testCase, 1, false), 'mm', 'NS200BW', 1, lensPeriods());
    receive = @(name, value) setfield(w, 'Receive', arrayfun(@(item) setfield(item, name, value), w.Receive));
    cases = {setfield(w, 'Trans', 'HVMux', struct('clock', 5)), 'TUI:value', 'multiplexed'
             receive('mode', 1), 'TUI:value', 'accumulated (harmonic)'
             receive('Apod', [ones(1, 64), -ones(1, 32)]), 'TUI:value', 'both signs'
             receive('Apod', ones(1, 64)), 'TUI:size', '64 values'
             receive('sampleMode', 'NS200BWI'), 'TUI:value', 'no partner'
             receive('sampleMode', 'NS300BW'), 'TUI:value', 'NS300BW'
             setfield(w, 'Trans', 'Connector', ones(96, 1)), 'TUI:value', 'on one channel'
             receive('sampleMode', [1, 2]), 'TUI:value', 'a 1x2 double'
             setfield(w, 'Trans', 'units', [1, 2]), 'TUI:value', 'a 1x2 double'
             setfield(w, 'Receive', {2}, 'startDepth', 9), 'TUI:value', 'mixed'
             setfield(w, 'TX', {2}, 'Apod', cos(1:96)), 'TUI:value', 'coded'
             setfield(w, 'Trans', 'ElementPos', ones(96, 2)), 'TUI:value', '[x, y, z]'
             setfield(w, 'RcvData', {zeros(10, 128, 'int16')}), 'TUI:size', '[10 128]'
             setfield(rmfield(w, 'Event'), 'TW', struct('type', 1)), 'TUI:missingField', 'TW.peak, Event'
             'absent.mat', 'TUI:value', 'absent.mat'
             7, 'TUI:class', 'double'};
    for k = 1:size(cases, 1)
        support.refuses(testCase, @() tui.fromVerasonics(cases{k, 1}), cases{k, 2:3});
    end
    support.refuses(testCase, @() tui.fromVerasonics(w, 'LensThickness', 1e-3), 'TUI:missingField', 'LensSoundSpeed');
    support.refuses(testCase, @() tui.fromVerasonics(w, 'Bufer', 1), 'TUI:value', 'Bufer', 'Buffer');
    support.refuses(testCase, @() tui.fromVerasonics(w, 'Mode', 2), 'TUI:value', '1 is 1 x 3 transmits');
    support.refuses(testCase, @() tui.fromVerasonics(w, 'Buffer', 3), 'TUI:value', 'buffer 3');
    support.refuses(testCase, @() tui.fromVerasonics(w, 'Buffer', [1, 2]), 'TUI:size', 'Buffer', 'one number');
end
