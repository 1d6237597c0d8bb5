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

function s = converted(s, workspace, varargin)
    % The scene with all that tui.fromVerasonics gives in place of its own.
    if s.Setup.ProcessingType == 2
        varargin = [varargin, {'LensThickness', s.Setup.LenseThickness, 'lenssoundspeed', s.Setup.LenseSoundSpeed}];
    end
    own = s.Setup;
    [s.Setup, s.RfData, s.ElementX, s.ElementZ] = tui.fromVerasonics(workspace, varargin{:});
    s = support.with(s, 'Backend', own.Backend, 'OutputType', 'complex', 'Window', 'hann', 'NumberOfSurfaces', 0, ...
                     'Bandwidth', oracle.field(own, 'Bandwidth', 1));
end

function testEverySupportedForm(testCase)
    forms = {1, false, 'mm', 1; 2, false, 'wavelengths', 3; 1, true, 'wavelengths', 2; 2, true, 'mm', 1};
    for k = 1:size(forms, 1)
        s = recorded(testCase, forms{k, 1:2});
        scanner = converted(s, support.verasonics(s, forms{k, 3}, 'NS200BW', forms{k, 4}, 1.3));
        verifyLessThan(testCase, support.misfit(support.call(scanner), support.call(s)), 1e-3);
        verifyEqual(testCase, isfield(scanner.Setup, 'ReceiveChannel'), forms{k, 4} == 1);
    end
end

function testBandwidthSampling(testCase)
    % The scanner's filter, which leaves no more of the band than each mode can hold, is a Gaussian here.
    for form = {'BS100BW', 0.7, 1, false; 'BS50BW', 0.35, 2, true; 'BS100BW', 0.7, 2, true; 'BS50BW', 0.35, 1, false}'
        s = support.with(recorded(testCase, form{3:4}), 'Bandwidth', form{2});
        time = (-60:60)' / 4;
        pulse = exp(-2 * (time * form{2} / 2).^2) .* cos(2 * pi * time);
        s.RfData = int16(convn(double(s.RfData), 8 * pulse / sum(abs(pulse)), 'same'));
        misfit = support.misfit(support.call(converted(s, support.verasonics(s, 'mm', form{1}, 2, 1.3))), ...
                                support.call(s));
        support.record([form{1}, ' against RF'], misfit);
        verifyLessThan(testCase, misfit, 0.02);
    end
end

function testALiveLoopTakesEachBufferAsItIs(testCase)
    s = recorded(testCase, 2, true);
    workspace = support.verasonics(s, 'mm', 'NS200BW', 1, 1.3);
    images = support.call(converted(s, workspace));
    verifyEqual(testCase, support.frame(workspace.RcvData{1}(:, :, 1)), images(:, :, end));
end

function testAFileAndTheOtherConnector(testCase)
    s = recorded(testCase, 1, false);
    workspace = support.verasonics(s, 'mm', 'NS200BW', 1, 0);
    expected = converted(s, workspace);
    workspace.Trans.ConnectorES = workspace.Trans.Connector;
    workspace.Trans = rmfield(workspace.Trans, 'Connector');
    file = [tempname(), '.mat'];
    save(file, '-v7', '-struct', 'workspace');
    cleanup = onCleanup(@() delete(file));
    verifyEqual(testCase, converted(s, file), expected);
end

function testOneModeOfAMixedSequence(testCase)
    s = recorded(testCase, 1, true);
    workspace = support.verasonics(s, 'mm', 'NS200BW', 1, 1.3);
    expected = converted(s, workspace);
    % A focused B-mode line in the spare rows of each frame.
    workspace.TX(4) = setfield(workspace.TX(1), 'focus', 50); %#ok<*SFLD>
    for frame = 1:6
        line = workspace.Receive(3 * frame);
        [line.acqNum, line.startSample, line.endSample] = deal(4, 1201, 1300);
        workspace.Receive(18 + frame) = line;
        workspace.Event(end + 1) = struct('tx', 4, 'rcv', 18 + frame);
    end
    support.refuses(testCase, @() converted(s, workspace), 'TUI:value', 'TX(4).focus', '''Receives''');
    verifyEqual(testCase, converted(s, workspace, 'Receives', 1:18), expected);

    [workspace.Receive(1:18).bufnum] = deal(2);
    workspace.RcvData{2} = workspace.RcvData{1};
    workspace.Resource.RcvBuffer = struct('lastFrame', {4, 1});
    verifyEqual(testCase, converted(s, workspace, 'Buffer', 2), expected);
end

function testWhatIsRefusedByName(testCase)
    w = support.verasonics(recorded(testCase, 1, false), 'mm', 'NS200BW', 1, 1.3);
    receive = @(name, value) setfield(w, 'Receive', arrayfun(@(item) setfield(item, name, value), w.Receive));
    cases = {setfield(w, 'Trans', 'HVMux', struct('clock', 5)), 'TUI:value', 'multiplexed'
             receive('mode', 1), 'TUI:value', 'accumulated (harmonic)'
             receive('Apod', [ones(1, 64), zeros(1, 32)]), 'TUI:value', 'sub-apertures'
             receive('sampleMode', 'NS200BWI'), 'TUI:value', 'NS200BWI'
             setfield(w, 'Receive', {2}, 'startDepth', 9), 'TUI:value', 'mixed'
             setfield(w, 'TX', {2}, 'Apod', -w.TX(2).Apod), 'TUI:value', 'inverted'
             setfield(w, 'Trans', 'ElementPos', rand(96, 4)), 'TUI:value', 'matrix arrays'
             setfield(w, 'RcvData', {zeros(10, 128, 'int16')}), 'TUI:size', '[10 128]'
             setfield(rmfield(w, 'Event'), 'TW', struct('type', 1)), 'TUI:missingField', 'TW.peak, Event'
             'absent.mat', 'TUI:value', 'absent.mat'
             7, 'TUI:class', 'double'};
    for k = 1:size(cases, 1)
        support.refuses(testCase, @() tui.fromVerasonics(cases{k, 1}), cases{k, 2:3});
    end
    support.refuses(testCase, @() tui.fromVerasonics(w, 'LensThickness', 1e-3), 'TUI:missingField', 'LensSoundSpeed');
    support.refuses(testCase, @() tui.fromVerasonics(w, 'Bufer', 1), 'TUI:value', 'Bufer', 'Buffer');
    support.refuses(testCase, @() tui.fromVerasonics(w, 'Buffer', 3), 'TUI:value', 'buffer 3');
end
