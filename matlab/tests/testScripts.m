function tests = testScripts()
    % TESTSCRIPTS  Workspaces that are laid out as Verasonics' example scripts lay them out.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function shots = repeated(count, varargin)
    shots = repmat({varargin}, 1, count);
end

function [Setup, image] = verifyPoint(testCase, name, w, velocity, varargin)
    % With no warning, the first frame has the point in its place, and each block has its velocity.
    [id, message, Setup, rf, ex, ez] = support.warned(@() tui.fromVerasonics(w, varargin{:}));
    verifyEqual(testCase, id, '', message);
    [x, z] = deal((0:0.05:2) * 1e-3, (11:0.025:13) * 1e-3);
    imager = tui.Imager(struct('ElementX', ex, 'ElementZ', ez), x, z, Setup, 'Backend', support.backend());
    [id, message, image] = support.warned(@() imager.reconstruct(rf));
    verifyEqual(testCase, id, '', message);
    misses = [getfield(tui.measure(image(:, :, 1), x, z, 'Points', [1e-3, 12e-3]), 'Position') - [1e-3, 12e-3], 0];
    if velocity ~= 0
        imager.set('OutputType', 'velocity', 'ClutterFilter', 'none');
        [speeds, info] = imager.reconstruct(rf);
        [~, strongest] = max(reshape(info.Power, [], size(speeds, 3)));
        misses(3) = max(abs(speeds(strongest + numel(x) * numel(z) * (0:size(speeds, 3) - 1)) / velocity - 1));
    end
    support.record([name, ': x and z in mm, velocity in %'], abs(misses) .* [1e3, 1e3, 100]);
    verifyLessThan(testCase, abs(misses), [0.05e-3, 0.05e-3, 0.03]);
end

function testFlashDoppler(testCase)
    % Three B-mode angles at the probe's frequency, and a steered ensemble of pairs at a lower one.
    flash = @(degrees) {'Delay', support.steered(degrees), 'Hz', 7.6e6, 'Listen', 7.8125e6, 'Wait', 100};
    shots = [{flash(-6), flash(0), flash(6)}, ...
             repeated(10, 'Delay', support.steered(3), 'Sampling', 'BS100BW', 'TGC', 2, 'Wait', 333)];
    shots{end} = [shots{end}, {'Wait', 9000}];
    w = support.script(shots, 3, 'Velocity', 0.05, 'LastFrame', 2);
    [id, message, Setup] = support.warned(@() tui.fromVerasonics(w));
    verifyEqual(testCase, {id, Setup}, ...
                {'TUI:mixedSequence', verifyPoint(testCase, 'flash Doppler', w, 0.05, 'Mode', 2)});
    verifySubstring(testCase, message, 'this is mode 2');
    verifyEqual(testCase, [Setup.CenterFrequency, Setup.DemodulationFrequency, Setup.PulseRepetitionFrequency, ...
                           Setup.EnsembleLength], [6.25e6, 6.25e6, 1e6 / 333, 10], 'AbsTol', 1e-4);
    Setup = verifyPoint(testCase, 'its B-mode', w, 0, 'Mode', 1);
    verifyEqual(testCase, [Setup.CenterFrequency, Setup.FrameRate], [7.6e6, 1e6 / (300 + 9 * 333 + 9000)], 'AbsTol', ...
                1e-4);
end

function testShotsThatDifferOnlyInGainOrTimingAreNoEnsemble(testCase)
    ensemble = [repeated(7, 'TGC', 2), {{'TGC', 2, 'Wait', 5000}}];
    w = support.script([{{'Wait', 250}}, ensemble], 2, 'Velocity', 0.08);
    Setup = verifyPoint(testCase, 'another gain', w, 0.08, 'Mode', 2);
    verifyEqual(testCase, Setup.BurstLength, 8);
    w = support.script([ensemble, {{'TGC', 2, 'Wait', 5000}}], 2, 'Velocity', 0.08);
    [id, message, later, rf] = support.warned(@() tui.fromVerasonics(w));
    verifyEqual(testCase, {id, later, size(rf, 4)}, {'TUI:mixedSequence', Setup, 16});
    verifySubstring(testCase, message, '1 of the 9');
end

function testRayLinesInPackets(testCase)
    % Each beam fires six times before the next, with apertures that walk and a start of its own.
    probe = tui.probe(0.3e-3, 32);
    shots = {};
    for line = 17:22
        delays = tui.focusedWaves(probe, [probe.ElementX(line), 9e-3], 1540, 'Aperture', 4.9e-3);
        shots = [shots, repeated(6, 'Delay', max(delays, 0), 'Fire', double(~isnan(delays)), 'Depth', 20 + line, ...
                                 'Hear', double(abs((1:32) - line) <= 10), 'Wait', 100)]; %#ok<AGROW>
    end
    Setup = verifyPoint(testCase, 'ray lines', support.script(shots, 2, 'Velocity', -0.01), -0.01);
    verifyEqual(testCase, [Setup.FrameRate, Setup.EnsembleLength, numel(Setup.StartTime)], [1e4, 6, 6]);
    Setup = verifyPoint(testCase, 'ray lines, B-mode', support.script(shots(1:6:end), 1), 0);
    verifyTrue(testCase, all(isfield(Setup, {'AcquisitionStart', 'ReceiveElements'})));
end

function testAMultiplexedProbeWhoseRowsAreInAnotherOrder(testCase)
    % The apertures take turns, and each has its rows together.
    shots = cell(3, 6);
    for k = 1:18
        [turn, repeat] = ind2sub([3, 6], k);
        shots{k} = {'Aperture', 8 * turn - 7, 'Place', 6 * (turn - 1) + repeat, 'Wait', 100};
    end
    w = support.script(shots(:)', 2, 'Channels', 16, 'Velocity', 0.04, 'Returns', false, 'LastFrame', 1);
    [Setup, image] = verifyPoint(testCase, 'multiplexed', w, 0.04);
    verifyEqual(testCase, {Setup.PulseRepetitionFrequency, isfield(Setup, 'BurstLength'), size(image, 3)}, ...
                {1e4, false, 12});
    % Later scripts give Apod and Delay for every element.
    w.Trans.HVMux = struct('ApertureES', w.Trans.HVMux.Aperture);
    [w.TX.Apod, w.Receive.Apod] = deal(ones(1, 32));
    [w.TX.Delay] = deal(zeros(1, 32));
    verifyEqual(testCase, tui.fromVerasonics(w), Setup);
end

function testEverySampleMode(testCase)
    for mode = {'NS200BW', 'BS100BW', 'BS67BW', 'BS50BW', 'custom'}
        w = support.script(repeated(6, 'Sampling', mode{1}, 'Hz', 6e6), 1, 'Velocity', 0.1);
        verifyPoint(testCase, mode{1}, w, 0.1);
        verifyPoint(testCase, [mode{1}, ' with no quadDecim'], ...
                    setfield(w, 'Receive', rmfield(w.Receive, 'quadDecim')), 0.1);
    end
    [~, whole] = verifyPoint(testCase, 'not interleaved', support.script({{}}, 1), 0);
    pair = {{'Sampling', 'NS200BWI', 'Delay', 0.25 / 6.25e6 * ones(1, 32)}, {'Sampling', 'NS200BWI'}};
    for shots = {pair, fliplr(pair)}
        [~, image] = verifyPoint(testCase, 'NS200BWI', support.script(shots{1}, 1), 0);
        verifyLessThan(testCase, support.misfit(image, whole), 0.01);
    end
end

function testAccumulatedInvertedAndMasked(testCase)
    [~, once] = verifyPoint(testCase, 'once', support.script({{}}, 1), 0);
    left = double(1:32 <= 16);
    cases = {'averaged', {{}, {'Adds', 1}, {'Adds', 1}}, 3
             'halves fire', {{'Fire', left}, {'Fire', 1 - left, 'Adds', 1}}, 1
             'halves hear', {{'Hear', left}, {'Hear', 1 - left, 'Adds', 1}}, 1
             'inverted by TW', {{}, {'Polarity', -1}}, 2
             'inverted by Apod', {{}, {'Fire', -ones(1, 32)}}, 2
             'subtracted', {{}, {'Polarity', -1, 'Hear', -ones(1, 32), 'Adds', 1}}, 2
             'a dead element', {{'Hear', double(1:32 ~= 7)}}, 31 / 32};
    for k = 1:size(cases, 1)
        [~, image] = verifyPoint(testCase, cases{k, 1}, support.script(cases{k, 2}, 1), 0);
        verifyEqual(testCase, max(image(:)) / max(once(:)), single(cases{k, 3}), 'AbsTol', single(0.01));
    end
    % The point is slow, because motion between a pulse and its inverse leaves some of the fundamental.
    harmonic = {'Hz', 3.125e6, 'Squared', 1};
    for adds = 0:1
        shots = repmat({harmonic, [harmonic, {'Polarity', -1, 'Adds', adds}]}, 1, 5);
        Setup = verifyPoint(testCase, 'harmonic', support.script(shots, 1, 'Velocity', 0.004), 0.004);
        verifyEqual(testCase, {Setup.CenterFrequency, isfield(Setup, 'TransmitGain')}, {6.25e6, false});
    end
    w = support.script({{}, {'Delay', support.steered(5), 'Adds', 1}}, 1);
    support.refuses(testCase, @() tui.fromVerasonics(w), 'TUI:value', 'no one delay', 'mode 0');
    verifyPoint(testCase, 'its mend', support.script({{}, {'Delay', support.steered(5)}}, 1), 0);
end

function testFocalZonesThatOverwriteTheNearRows(testCase)
    % The point's echo is 57 periods into the record. Each zone has its own delays, which would move it by 0.2 mm.
    [probe, shots] = deal(tui.probe(0.3e-3, 32), cell(3, 2));
    for lengths = [100, 75, 66; 100, 75, 40; 100, 45, 30]'
        for k = 1:6
            [zone, line] = ind2sub([3, 2], k);
            delays = tui.focusedWaves(probe, [0.2 + 0.5 * line, 34 - 5 * zone] * 1e-3, 1540);
            shots{k} = {'Delay', delays + 0.13e-6 * zone, 'Place', line, 'Periods', lengths(zone), ...
                        'Hear', double(abs((1:32) - 18) < 22 - 4 * zone)};
        end
        for sampling = {'NS200BW', 'BS100BW'}
            inMode = cellfun(@(shot) [shot, {'Sampling', sampling{1}}], shots(:)', 'UniformOutput', false);
            w = support.script(inMode, 3, 'Velocity', 0.01, 'Returns', false);
            Setup = verifyPoint(testCase, 'focal zones', w, 0.01);
            verifyEqual(testCase, [size(Setup.TransmitDelays, 1), Setup.PulseRepetitionFrequency], [6, 4000]);
        end
    end
    % Rows that are written twice in full are no zones.
    w = support.script({{}, {'Place', 1, 'Delay', support.steered(5)}}, 1);
    support.refuses(testCase, @() tui.fromVerasonics(w), 'TUI:value', 'several write the same rows');
    verifyPoint(testCase, 'its mend', w, 0, 'Receives', 2);
end

function testFramesThatWereNeverWritten(testCase)
    w = support.script({{}}, 8, 'Velocity', 0.1, 'Returns', false);
    [w.RcvData{1}(:, :, 6:8), w.Resource.RcvBuffer.lastFrame] = deal(0, 5);
    for workspace = {w, rmfield(w, 'Resource')}
        [~, image] = verifyPoint(testCase, 'unfilled', workspace{1}, 0.1);
        verifyEqual(testCase, size(image, 3), 5);
    end
end

function testTimingThatCannotBeKnown(testCase)
    plain = support.script(repeated(4), 3);
    waiting = plain;
    waiting.SeqControl(2).command = 'sync';
    % A wait between the frames leaves their own rate known.
    Setup = verifyPoint(testCase, 'sync', waiting, 0);
    verifyEqual(testCase, [Setup.PulseRepetitionFrequency, Setup.BurstLength], [4000, 4]);
    cases = {rmfield(plain, 'SeqControl'), 'SeqControl'
             support.script(repeated(4, 'Command', 'triggerIn'), 3), 'trigger'
             support.script(repeated(4, 'Wait', 15), 3), 'can be met'
             support.script({{'Wait', 200}, {'Wait', 300}, {'Wait', 400}}, 2), 'not evenly spaced'
             rmfield(plain, 'Resource'), 'lastFrame'};
    for k = 1:size(cases, 1)
        [id, message, Setup] = support.warned(@() tui.fromVerasonics(cases{k, 1}));
        verifyEqual(testCase, {id, any(isfield(Setup, {'FrameRate', 'PulseRepetitionFrequency'}))}, ...
                    {'TUI:unknownTiming', k == 5});
        verifySubstring(testCase, message, cases{k, 2});
    end
end

function testNoBlockSpansAPause(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    w = support.script([repeated(7), {{'Wait', 7777}}], 3, 'Velocity', 0.1);
    save('run.mat', '-struct', 'w', '-v7');
    r = tui.read('run.mat');
    imager = tui.Imager(r, 1e-3, 12.05e-3, 'OutputType', 'velocity', 'ClutterFilter', 'none', 'Backend', ...
                        support.backend());
    speeds = @(rf) double(reshape(imager.reconstruct(rf), 1, []));
    verifyEqual(testCase, [speeds(r.RfData), speeds(r.RfData(:, :, :, 1:5))], 0.1 * ones(1, 4), 'AbsTol', 0.003);
    imager.set('EnsembleLength', 4);
    verifyEqual(testCase, speeds(r.RfData), 0.1 * ones(1, 6), 'AbsTol', 0.003);
    imager.set('EnsembleLength', 6);
    support.refuses(testCase, @() speeds(r.RfData), 'TUI:value', 'frames 7 to 12', 'BurstLength');
    r = tui.read('run.mat', 'Frames', 1:2:16);
    verifyEqual(testCase, [r.Setup.PulseRepetitionFrequency, r.Setup.EnsembleLength, r.FramesInFile], [2000, 4, 24]);
end
