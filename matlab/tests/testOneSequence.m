function tests = testOneSequence()
    % TESTONESEQUENCE  A sequence means the same in a Verasonics workspace, a zea file and a UFF file.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function items = planeUff(shots, cycles, rate)
    % Each stored frame of the plane waves is cut into so many CYCLES. Time 0 is the pulse's peak, under the lens.
    [x, start] = deal(((1:32)' - 16.5) * 0.3e-3, shots(1).Start - shots(1).Peak - shots(1).Lens);
    data = permute(cat(4, shots.Data), [1, 2, 4, 3]);
    data = reshape(data, size(data, 1), 32, numel(shots) / cycles, []);
    if ~isreal(data)
        data = data * exp(-2i * pi * shots(1).Listen * start);
    end
    wave = @(shot) {'wavefront', 0, 'source/distance', Inf, 'delay', -mean(shot.Delays), ...
                    'source/azimuth', asin(1540 * diff(shot.Delays(1:2)) / 0.3e-3), ...
                    'apodization/apodization_vector', shot.Polarity * shot.Apod};
    items = support.asUff(data, [x, zeros(32, 2)], arrayfun(wave, shots(1:end / cycles), 'UniformOutput', false), ...
                          'sampling_frequency', shots(1).Fs, 'initial_time', start, 'sound_speed', 1540, ...
                          'modulation_frequency', shots(1).Listen * ~isreal(data), 'PRF', rate, ...
                          'pulse/center_frequency', shots(1).Hz);
end

function r = quietlyRead(testCase, file, varargin)
    [id, message, r] = support.warned(@() tui.read(file, varargin{:}));
    verifyEqual(testCase, id, '', message);
end

function readers = inEveryFormat(testCase, varargin)
    % Each workspace has one mode whose shots are evenly spaced. Its reader takes tui.read's options, and gives a
    % reading from each format. One Python writes them all, since it is slow to start.
    [readers, files] = deal(cell(size(varargin)), cell(0, 2));
    for k = 1:numel(varargin)
        [w, names] = deal(varargin{k}, strcat(sprintf('run%d', k), {'.mat', '.hdf5', '.uff'}));
        shots = support.shotsOf(w);
        save(names{1}, '-struct', 'w', '-v6');
        files = [files; {names{2}, support.asZea(shots); names{3}, planeUff(shots, 1, 1 / shots(1).Wait)}]; %#ok<AGROW>
        readers{k} = @(varargin) readEach(testCase, names, varargin);
    end
    support.writeHdf5(testCase, files);
end

function readings = readEach(testCase, files, options)
    readings = cellfun(@(file) quietlyRead(testCase, file, options{:}), files);
end

function speeds = velocities(testCase, r)
    imager = tui.Imager(r, 1e-3, 12.05e-3, 'OutputType', 'velocity', 'ClutterFilter', 'none', 'Backend', 'cpu');
    [id, message, speeds] = support.warned(@() double(reshape(imager.reconstruct(r.RfData), 1, [])));
    verifyEqual(testCase, id, '', message);
end

function [shots, isFlow, truth] = randomSequence(seed)
    % An ensemble of angles, perhaps with inverted pulses, in turn or in packets; B-mode before it, in it or absent.
    draws = mod(support.noise([1, 12], seed), 60);
    pick = @(k, choices) choices{1 + mod(draws(k), numel(choices))};
    pulse = pick(1, {{'Hz', 6.25e6}, {'Hz', 4e6}, {'Hz', 3.125e6, 'Squared', 0.3}});
    isHarmonic = numel(pulse) > 2;
    polarities = [1, -1];
    polarities = polarities(1:1 + (isHarmonic || pick(2, {false, false, true})));
    [angles, wait, repeats] = deal(pick(3, {0, 3, [-2, 2]}), pick(4, {70, 100, 125, 140}), pick(5, {3, 4, 5}));
    [inPackets, bMode, rest] = deal(pick(6, {false, false, true}), pick(7, {'none', 'before', 'between'}), ...
                                    pick(8, {0, 1700}));
    sampling = {'Sampling', pick(9, {'NS200BW', 'NS200BW', 'BS100BW'})};
    [polarity, angle] = ndgrid(polarities, angles);
    cycle = arrayfun(@(angle, polarity) [pulse, sampling, {'Delay', support.steered(angle), 'Polarity', polarity}], ...
                     angle(:), polarity(:), 'UniformOutput', false);
    shots = repmat(cycle, 1, repeats);
    flashes = arrayfun(@(angle) [sampling, {'Hz', 7.6e6, 'Delay', support.steered(angle)}], [-5; 5], ...
                       'UniformOutput', false);
    if inPackets
        shots = shots.';
    end
    gap = wait * 1e-6 * (1 + (size(shots, 1) - 1) * ~inPackets);
    isFlow = true(size(shots));
    if strcmp(bMode, 'between')
        [shots, isFlow] = deal([repmat(flashes(1), 1, size(shots, 2)); shots], [~isFlow(1, :); isFlow]);
        gap = gap + wait * 1e-6 * ~inPackets;
    elseif strcmp(bMode, 'before')
        [shots, isFlow] = deal([flashes; shots(:)], [false; false; isFlow(:)]);
    end
    shots = cellfun(@(shot) [shot, {'Wait', wait}], shots(:)', 'UniformOutput', false);
    [shots{end}, isFlow] = deal([shots{end}, {'Wait', wait + rest}], isFlow(:)');
    pauses = rest > 0 || strcmp(bMode, 'before') || (inPackets && (numel(cycle) > 1 || strcmp(bMode, 'between')));
    gains = polarity(:)'.^(1 + isHarmonic);
    truth = struct('Fc', pulse{2} * (1 + isHarmonic), 'Rate', 1 / gap, 'Burst', repeats * pauses, 'Gains', gains, ...
                   'Delays', support.steered(angle(:)'), 'Frames', 2 * repeats, ...
                   'Velocity', 0.01 - 0.006 * isHarmonic, 'InPackets', inPackets, 'Mode', 2 - isFlow(1));
end

function speeds = verifyReading(testCase, name, r, truth)
    given = @(field, default) oracle.field(r.Setup, field, default);
    transmits = numel(truth.Gains);
    rate = given('FrameRate', given('PulseRepetitionFrequency', NaN) / transmits);
    verifyEqual(testCase, [r.Setup.CenterFrequency / truth.Fc, rate / truth.Rate, given('BurstLength', 0), ...
                           r.FramesInFile, given('TransmitGain', ones(1, transmits))], ...
                [1, 1, truth.Burst, truth.Frames, truth.Gains], 'AbsTol', 1e-6, name);
    verifyEqual(testCase, r.Setup.TransmitDelays, truth.Delays, 'AbsTol', 1e-12, name);
    % zea has the pulse's peak to 4 ns.
    verifyEqual(testCase, r.Setup.StartTime, (80 - 2.1 - 5.2) / 7.6e6, 'AbsTol', 2e-9, name);
    speeds = velocities(testCase, r) / truth.Velocity;
    misses = abs(speeds - 1);
    support.record([name, ': error of the velocity'], max(misses));
    verifyLessThan(testCase, misses, 0.05, name);
end

function testRandomSequences(testCase)
    % TUI_FUZZ_CASES asks for more.
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [seeds, files] = deal(1:max(12, str2double(getenv('TUI_FUZZ_CASES'))), cell(0, 2));
    for seed = seeds
        [shots, isFlow, truth] = randomSequence(seed);
        w = support.script(shots, 2, 'Velocity', truth.Velocity, 'Returns', false, 'LastFrame', 1 + mod(seed, 2));
        [shots, name] = deal(support.shotsOf(w), @(ending) sprintf('%d%s', seed, ending));
        save(name('.mat'), '-struct', 'w', '-v6');
        % UFF has one rate and no pauses, so it holds the flow's shots alone, with an ensemble to a frame if it pauses.
        transmits = numel(truth.Gains);
        cycles = 1 + (truth.Frames / 2 - 1) * ~truth.Burst;
        uff = planeUff(shots(isFlow), cycles, truth.Rate * transmits^~truth.InPackets);
        files = [files; {name('.uff'), uff; name('.hdf5'), support.asZea(shots)
                         name('_tracks.hdf5'), support.asZea(shots, double(isFlow ~= isFlow(1)))}]; %#ok<AGROW>
    end
    support.writeHdf5(testCase, files);
    for seed = seeds
        [~, ~, truth] = randomSequence(seed);
        speeds = [];
        for format = {'.mat', truth.Mode; '.hdf5', truth.Mode; '_tracks.hdf5', truth.Mode; '.uff', 1}'
            name = sprintf('%d%s', seed, format{1});
            r = quietlyRead(testCase, name, 'Mode', format{2});
            speeds = [speeds; verifyReading(testCase, name, r, truth)]; %#ok<AGROW>
        end
        support.record('spread between the formats', max(max(speeds) - min(speeds)));
        verifyLessThan(testCase, max(speeds) - min(speeds), 0.005, name);
    end
end

function testAHarmonicNeedsEvidence(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    fine = {'Hz', 5.208e6, 'Listen', 7.8125e6};
    low = {'Hz', 3.125e6};
    inverted = @(varargin) {varargin, [varargin, {'Polarity', -1}]};
    cases = {{fine}, 5.208e6; {[fine, {'Sampling', 'BS100BW'}]}, 5.208e6; {[low, {'Squared', 0.3}]}, 3.125e6
             inverted('Hz', 4e6), 4e6; inverted('Hz', 4e6, 'Squared', 0.3), 8e6; inverted('Squared', 0.3), 6.25e6
             {low, [low, {'Delay', support.steered(3), 'Polarity', -1}]}, 3.125e6};
    cases(:, 1) = cellfun(@(shots) support.script(shots, 1), cases(:, 1), 'UniformOutput', false);
    % The scanner's filter has left the harmonic alone, in noise. And noise with no echo is no harmonic.
    for sampling = {'NS200BW', 'BS100BW'}
        w = support.script({{'Sampling', sampling{1}}}, 1);
        w.TW.Parameters(1) = 3.125;
        hiss = int16(support.noise(size(w.RcvData{1}), 1) / 20);
        for trial = {w.RcvData{1} + hiss, 6.25e6; hiss, 3.125e6}'
            cases(end + 1, :) = {setfield(w, 'RcvData', trial(1)), trial{2}}; %#ok<AGROW>
        end
    end
    readers = inEveryFormat(testCase, cases{:, 1}, support.script(inverted(low{:}, 'Squared', 1), 1));
    for k = 1:size(cases, 1)
        for r = readers{k}()
            verifyEqual(testCase, [k, r.Setup.CenterFrequency], [k, cases{k, 2}], 'AbsTol', 1);
        end
    end
    for sampling = {'BS67BW', 'BS50BW'}
        Setup = tui.fromVerasonics(support.script({[fine, {'Sampling', sampling{1}}]}, 1));
        verifyEqual(testCase, Setup.CenterFrequency, 5.208e6, 'AbsTol', 1);
    end
    % The gains follow the frequency that the user asks for.
    for r = readers{end}('Fc', 3.125e6)
        verifyEqual(testCase, r.Setup.TransmitGain, [1, -1]);
    end
end

function testATaperIsNoCodeAndKeepsItsSign(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    taper = [-1e-17, -0.004, sin(pi * (1:28) / 29), 1e-17, -0.03];
    w = support.script({{'Fire', taper, 'Hear', taper}, ...
                        {'Fire', -taper, 'Hear', taper, 'Delay', support.steered(3)}}, 1);
    readers = inEveryFormat(testCase, w);
    for r = readers{1}()
        verifyEqual(testCase, {find(isnan(r.Setup.TransmitDelays(2, :))), r.Setup.TransmitGain}, ...
                    {[1, 2, 31, 32], [1, -1]});
    end
    shots = support.shotsOf(support.script({{'Fire', 1 - 2 * (1:32 == 9)}}, 1));
    support.writeHdf5(testCase, {'coded.hdf5', support.asZea(shots); 'coded.uff', planeUff(shots, 1, 0)});
    for file = {'coded.hdf5', 'coded.uff'}
        support.refuses(testCase, @() tui.read(file{1}), 'TUI:value', 'coded apertures');
    end
end

function testShotsOfAnotherStrengthAreNoRepeats(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    half = {'Fire', 0.5 * ones(1, 32)};
    readers = inEveryFormat(testCase, support.script(repmat({half, {}, half}, 1, 3), 1));
    for r = readers{1}()
        verifyEqual(testCase, [size(r.RfData, 3), r.FramesInFile], [3, 3]);
    end
end

function testAnEnsembleThatSharesAnAngleWithBMode(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    at = @(degrees) {'Delay', support.steered(degrees), 'Wait', 100};
    w = support.script([{at(-6), at(0), at(6)}, repmat({at(-2), at(0), at(2)}, 1, 4)], 2, 'Velocity', 0.02);
    readers = inEveryFormat(testCase, w);
    whole = readers{1}('Mode', 2);
    for r = whole
        verifyEqual(testCase, [size(r.RfData, 3), r.Setup.BurstLength, velocities(testCase, r)], ...
                    [3, 4, 0.02, 0.02], 'AbsTol', 0.001);
    end
    % Frames are counted after the repeats have become frames, and any of them can be picked.
    for r = readers{1}('Mode', 2, 'Frames', [2:4, 6:8])
        verifyEqual(testCase, {single(r.RfData), r.Setup.BurstLength}, {whole(2).RfData(:, :, :, [2:4, 6:8]), 3});
    end
end

function testTracksWhoseOrderIsNotKnown(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    shots = support.shotsOf(support.script({{}, {'Hz', 7.6e6}, {'Hz', 5e6}}, 4));
    items = support.asZea(shots, [0, 1, 1]);
    without = @(path) items(~strcmp(items(:, 1), path), :);
    support.writeHdf5(testCase, {'whole.hdf5', items; 'loose.hdf5', without('track_schedule')
                                 'untimed.hdf5', without('tracks/track_1/scan/time_to_next_transmit')});
    % A track keeps its number, and the further modes of a mixed one come after all tracks.
    for mode = {1, 2, 3; 6.25e6, 7.6e6, 5e6}
        r = quietlyRead(testCase, 'whole.hdf5', 'Mode', mode{1});
        verifyEqual(testCase, [r.Setup.CenterFrequency, r.Setup.PulseRepetitionFrequency], [mode{2}, 1e6 / 750], ...
                    'AbsTol', 1e-3);
    end
    support.refuses(testCase, @() tui.read('whole.hdf5', 'Mode', 4), 'TUI:value', 'at most 3');
    for trial = {'loose.hdf5', 'track_schedule'; 'untimed.hdf5', 'time_to_next_transmit'}'
        [id, message, r] = support.warned(@() tui.read(trial{1}, 'Mode', 1));
        verifyEqual(testCase, {id, any(isfield(r.Setup, {'FrameRate', 'PulseRepetitionFrequency'}))}, ...
                    {'TUI:unknownTiming', false});
        verifySubstring(testCase, message, trial{2});
        quietlyRead(testCase, trial{1}, 'Mode', 1, 'FrameRate', 1000);
    end
end
