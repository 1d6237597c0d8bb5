function tests = testFiles()
    % TESTFILES  tui.read, on files that pyuff_ustb and zea wrote: see scripts/make-test-files.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function bytes = bytesOf(file)
    stream = fopen(file);
    bytes = fread(stream, Inf, '*uint8');
    fclose(stream);
end

function write(file, bytes)
    tui.internal.writeBytes('testFiles', file, bytes);
end

function r = verifyPoint(testCase, file, place, warns, varargin)
    % The transmits must also agree in phase there, which the envelope's peak need not show.
    [id, message, r] = support.warned(@() tui.read(file, varargin{:}));
    verifyEqual(testCase, {id, r.Setup.ProcessingType}, {warns, 1}, message);
    [x, z] = deal(place(1) + (-30:30) * 0.05e-3, place(2) + (-30:30) * 0.025e-3);
    imager = tui.Imager(r, x, z, 'Backend', support.backend(), 'OutputType', 'complex', 'Keep', 'transmits');
    [id, message, parts] = support.warned(@() imager.reconstruct(r.RfData(:, :, :, 1)));
    verifyEqual(testCase, id, '', message);
    miss = getfield(tui.measure(sum(parts, 3), x, z, 'Points', place), 'Position') - place;
    loss = 1 - abs(sum(parts(31, 31, :))) / sum(abs(parts(31, 31, :)));
    [~, stem, ending] = fileparts(file);
    support.record([stem, ending, ': x and z in mm, and the loss in the sum'], [1e3 * abs(miss), loss]);
    verifyLessThan(testCase, [abs(miss), double(loss)], [0.05e-3, 0.05e-3, 0.02]);
end

function verifyVelocity(testCase, r, blocks)
    imager = tui.Imager(r, 1e-3, 10.1e-3, 'OutputType', 'velocity', 'ClutterFilter', 'none', 'Backend', ...
                        support.backend());
    verifyEqual(testCase, double(reshape(imager.reconstruct(r.RfData), 1, [])), 0.1 * ones(1, blocks), 'AbsTol', 0.003);
end

function testTheSharedFiles(testCase)
    support.recording(testCase, 'no_bone');
    folder = fullfile(getenv('TUI_DATA'), 'formats');
    assumeTrue(testCase, isfolder(folder) || ~isempty(getenv('TUI_TEST_NEEDS_DATA')), 'TUI_DATA has no formats');
    for name = {'focused.uff', 'planes_iq.uff', 'planes_rf.uff', 'zea_blosc.hdf5', 'zea_gzip.hdf5'}
        verifyPoint(testCase, fullfile(folder, name{1}), [2e-3, 20e-3], '');
    end
end

function testEveryKindOfUff(testCase)
    place = [1e-3, 10e-3];
    verifyVelocity(testCase, verifyPoint(testCase, support.fixture('diverging.uff'), place, ''), 1);
    r = verifyPoint(testCase, support.fixture('singles_iq.uff'), place, '');
    verifyEqual(testCase, r.Setup.TransmitElement, [1, 10, 16]);
    r = verifyPoint(testCase, support.fixture('walking.uff'), place, '');
    verifyEqual(testCase, sum(~isnan(r.Setup.TransmitDelays), 2), [10; 10]);
    r = verifyPoint(testCase, support.fixture('one_wave.uff'), place, 'TUI:assumed');
    % A line of sources sends power as 1 / f, which takes 0.13 MHz off the mean of this pulse.
    verifyEqual(testCase, r.Setup.CenterFrequency, 4.87e6, 'AbsTol', 0.05e6);
    verifyPoint(testCase, support.fixture('one_wave.uff'), place, '', 'Fc', 5e6);
end

function testEveryKindOfZea(testCase)
    place = [1e-3, 10e-3];
    r = verifyPoint(testCase, support.fixture('diverging_iq.hdf5'), place, '');
    verifyEqual(testCase, r.Setup.LensCorrection(1), 1e-6, 'AbsTol', 1e-12);
    verifyPoint(testCase, support.fixture('older.hdf5'), place, '');
    r = verifyPoint(testCase, support.fixture('tracks.hdf5'), place, 'TUI:mixedSequence');
    verifyEqual(testCase, r.Setup.TransmitElement, [1, 8, 16]);
    r = verifyPoint(testCase, support.fixture('tracks.hdf5'), place, '', 'Mode', 2);
    verifyEqual(testCase, r.Setup.ReceiveElements, [1:8; 16:-1:9]);
    r = verifyPoint(testCase, support.fixture('one_wave_bursts.hdf5'), place, '');
    verifyEqual(testCase, class(r.RfData), 'int16');
    verifyVelocity(testCase, r, 2);
    r = verifyPoint(testCase, support.fixture('scheduled.hdf5'), place, '');
    verifyEqual(testCase, [r.Setup.PulseRepetitionFrequency, r.FramesInFile], [5000, 6]);
    verifyVelocity(testCase, r, 1);
end

function testSomeFrames(testCase)
    for trial = {'diverging.uff', [3, 1]; 'diverging.uff', 2; 'one_wave_bursts.hdf5', [2:4, 6:8]}'
        whole = tui.read(support.fixture(trial{1}));
        part = tui.read(support.fixture(trial{1}), 'Frames', trial{2});
        verifyEqual(testCase, {part.RfData, part.FramesInFile}, ...
                    {whole.RfData(:, :, :, trial{2}), size(whole.RfData, 4)});
    end
    verifyVelocity(testCase, part, 2);
    verifyEqual(testCase, support.warned(@() tui.read(support.fixture(trial{1}), 'Frames', 4:8)), 'TUI:unknownTiming');
    support.refuses(testCase, @() tui.read(support.fixture('diverging.uff'), 'Frames', 4), 'TUI:value', 'at most 3');
    support.refuses(testCase, @() tui.read(support.fixture('diverging.uff'), 'Frames', 1.5), 'TUI:value', 'fraction');
    support.refuses(testCase, @() tui.read(support.fixture('diverging.uff'), 'Mode', 2), 'TUI:value', 'at most 1');
    support.refuses(testCase, @() tui.read(support.fixture('diverging.uff'), 'Buffer', 2), 'TUI:value', 'Buffer');
    support.refuses(testCase, @() tui.read(7), 'TUI:class', 'name');
end

function testCutAndCorruptFiles(testCase)
    % TUI_FUZZ_CASES asks for more. A wrong value among the samples or settings cannot be told, so some are read.
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    cases = max(25, str2double(getenv('TUI_FUZZ_CASES')));
    for name = {'singles_iq.uff', 'diverging_iq.hdf5', 'older.hdf5'}
        bytes = bytesOf(support.fixture(name{1}));
        for kept = [0, 3, 9, 100, 2000, floor(numel(bytes) / 2), numel(bytes) - 1]
            write(name{1}, bytes(1:kept));
            support.refuses(testCase, @() tui.read(name{1}), 'TUI:file', name{1});
        end
        used = find(conv(double(bytes > 0), ones(5, 1), 'same'));
        chance = mod(abs(double(support.noise([cases, 40], 5))) * 7919, 1e6) / 1e6;
        refused = 0;
        for k = 1:cases
            [damaged, places] = deal(bytes, used(1 + floor(chance(k, 1:1 + mod(k, 20)) * numel(used))));
            damaged(places) = floor(256 * chance(k, 21:20 + numel(places)));
            write(name{1}, damaged);
            try
                support.warned(@() tui.read(name{1}));
            catch problem
                refused = refused + 1;
                verifyTrue(testCase, any(strcmp(problem.identifier, {'TUI:file', 'TUI:value', 'TUI:tooLarge'})), ...
                           sprintf('%s, case %d: %s', name{1}, k, problem.message));
            end
        end
        support.record([name{1}, ': cases, and those refused'], [cases, refused]);
        verifyLessThan(testCase, 0, refused);
    end
    support.refuses(testCase, @() tui.read('absent.uff'), 'TUI:file', 'no file');
end

function testPlainMatFiles(testCase)
    verifyPoint(testCase, support.fixture('plain_v73.mat'), [1e-3, 10e-3], '');
    file = tui.internal.toolboxFolder('examples', 'data', 'no_bone.mat');
    [id, message, r] = support.warned(@() tui.read(file));
    verifyEqual(testCase, {id, r.Setup.ProcessingType, size(r.ElementX)}, {'TUI:unusedField', 1, [1, 96]});
    verifySubstring(testCase, message, 'lens_thickness');
    r = tui.read(file, 'LensThickness', 1.3e-3, 'LensSoundSpeed', 970);
    verifyEqual(testCase, [r.Setup.ProcessingType, r.Setup.NumberOfSurfaces], [2, 0]);
end

function testVariablesThatSayThatADefaultIsWrong(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    stored = struct('rf', ones(9, 2, 2), 'c', 1480, 'tx_apod', eye(2), 'tx_delays', zeros(2), 't0', 1e-6);
    save('a.mat', '-struct', 'stored', '-v7');
    [id, message] = support.warned(@() tui.read('a.mat'));
    verifyEqual(testCase, id, 'TUI:unusedField');
    cellfun(@(part) verifySubstring(testCase, message, part), {'''WaterSoundSpeed'', 1480', 'tx_apod'});
    stored.tx_element = 1:2;
    save('a.mat', '-struct', 'stored', '-v7');
    [id, ~, r] = support.warned(@() tui.read('a.mat', 'WaterSoundSpeed', 1480, 't0', []));
    verifyEqual(testCase, {id, sort(fieldnames(r.Setup))'}, ...
                {'', {'ProcessingType', 'TransmitElement', 'WaterSoundSpeed'}});
end

function testADefaultNamesWhatMightHoldItsValue(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [known, skull] = deal({'t0', 1e-6, 'WaterSoundSpeed', 1500}, {'BoneSoundSpeed', 3200});
    % The variables, the pairs, and what the warning names.
    cases = {{'param', struct('n', uint8(2), 'c', 1480, 'd', 1:2)}, {}, {'StartTime', 'param (n = 2, c = 1480, d)'}
             [known(3:4), {'delay_us', 12}], {}, {'StartTime', 'delay_us = 12'}
             [known(1:2), {'Setup', struct('vitesse', 1.48)}], {}, {'WaterSoundSpeed', 'vitesse = 1.48'}
             [known(1:2), {'header', 'c=1480'}], {}, {'WaterSoundSpeed', 'header'}
             [known, {'rf', 1i * ones(9, 2), 'fc', 2e6, 'mixer', 3e6}], {}, {'DemodulationFrequency', 'mixer'}
             [known, {'c_brain', 1560}], skull, {'BrainSoundSpeed', 'c_brain'}
             [known, {'c_brain', 1560}], {}, {}
             {'c', 1480}, {'WaterSoundSpeed', 1480, 't0', []}, {}
             {'c', 1540, 'remark', 'left temple'}, {}, {}
             [known(1:2), {'c_skin', 1540, 'c_bone', 3200}], {}, {}
             {}, {}, {}};
    for row = cases'
        stored = struct('rf', ones(9, 2));
        for pair = reshape(row{1}, 2, [])
            stored.(pair{1}) = pair{2};
        end
        save('a.mat', '-struct', 'stored', '-v6');
        [id, message] = support.warned(@() tui.read('a.mat', row{2}{:}));
        verifyEqual(testCase, strcmp(id, 'TUI:unusedField'), ~isempty(row{3}), message);
        cellfun(@(part) verifySubstring(testCase, message, part), row{3});
    end
end

function testIqKeepsTheFrequencyThatItWasMixedDownWith(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    mixerOf = @(Setup) [Setup.CenterFrequency, oracle.field(Setup, 'DemodulationFrequency', Setup.CenterFrequency)];
    % A frequency in MHz is no frequency, and is mended by the pair.
    cases = {struct('fc', 2.5e6), 2.5e6; struct('Setup', struct('Fc', 2.5e6)), 2.5e6; struct('fc', 2.5), 2.2e6
             struct('fc', 2.5e6, 'demodulation_frequency', 0), 0};
    for row = cases'
        stored = setfield(row{1}, 'iq', 1i * ones(40, 2, 2)); %#ok<SFLD,NASGU>
        save('a.mat', '-struct', 'stored', '-v6');
        verifyEqual(testCase, mixerOf(getfield(tui.read('a.mat', 'Fc', 2.2e6), 'Setup')), [2.2e6, row{2}]);
    end
    loader = @(~) struct('iq', 1i * ones(40, 2, 2), 'fc', 2.5e6);
    [~, ~, report] = support.warned(@() tui.batch('a.mat', 'out', tui.probe(0.3e-3, 2), 0, 1e-3, 'Fs', 5e6, ...
                                                  'Fc', 2.2e6, 'Backend', 'cpu', 'Loader', loader));
    verifyEqual(testCase, mixerOf(getfield(load(report.Result), 'Setup')), [2.2e6, 2.5e6]);
end

function testWhatOctaveCannotLoad(testCase)
    assumeTrue(testCase, tui.internal.isOctave(), 'this needs Octave');
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    mend = 'save(''plain.mat'', ''-struct'', ''w'', ''-v7'')';
    support.refuses(testCase, @() tui.read(support.fixture('workspace_v73.mat')), 'TUI:file', 'version 7.3', mend);
    support.refuses(testCase, @() tui.fromVerasonics(support.fixture('workspace_v73.mat')), 'TUI:file', 'version 7.3');
    % MATLAB stores a handle as an array of class 16, around a struct that names the function's file.
    named = struct('function', 'check', 'type', 'simple', 'file', 'C:\Vantage\check.m');
    stored.h = struct('matlabroot', 'C:\MATLAB', 'separator', '\', 'sentinel', '@', 'function_handle', named);
    save('run.mat', '-struct', 'stored', '-v6');
    bytes = bytesOf('run.mat');
    around = typecast(uint32([14, numel(bytes) - 88, 6, 8, 16, 0, 5, 8, 1, 1, 65537, double('h')]), 'uint8');
    write('run.mat', [bytes(1:128); around(:); bytes(129:end)]);
    support.refuses(testCase, @() tui.read('run.mat'), 'TUI:file', 'function handles', 'load(''run.mat''', mend);
    % Its own formats are MAT files to load, too.
    stored = struct('rf', ones(9, 2), 'fs', 1e7);
    for format = {'-text', '-binary', '-hdf5'}
        save('own.mat', '-struct', 'stored', format{1});
        verifyEqual(testCase, getfield(tui.read('own.mat'), 'RfData'), stored.rf);
    end
end

function testABatchOfEveryFormatUnderOddNames(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    names = {'-a%d.UFF', 'singles_iq.uff'; 'b[1].h5', 'diverging_iq.hdf5'; 'c.mat', 'plain_v73.mat'; 'd.hdf5', ...
             'tracks.hdf5'};
    cellfun(@(name, source) write(name, bytesOf(support.fixture(source))), names(:, 1), names(:, 2));
    [z, backend] = deal((9:0.05:11) * 1e-3, {'Backend', support.backend()});
    [~, ~, report] = support.warned(@() tui.batch(folder, 'out', [], 1e-3, z, backend{:}));
    verifyEqual(testCase, {report.Identifier}, {'', '', '', 'TUI:mixedSequence'});
    % What another file's sequence has must not leak in through the probe.
    second = @(file) tui.read(file, 'Mode', 2);
    [~, ~, report(5)] = support.warned(@() tui.batch('d.hdf5', 'two', [], 1e-3, z, backend{:}, 'Loader', second));
    [~, ~, report(6)] = support.warned(@() tui.batch('b[1].h5', 'two', second('d.hdf5'), 1e-3, z, backend{:}));
    for entry = reshape(report, 1, [])
        verifyEqual(testCase, entry.Status, 'done', entry.Message);
        [~, row] = max(getfield(load(entry.Result), 'Image'));
        verifyEqual(testCase, z(row), 10e-3, 'AbsTol', 1e-9);
    end
end
