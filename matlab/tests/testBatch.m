function tests = testBatch()
    % TESTBATCH  tui.batch on small studies, in a folder with spaces and accents in its name.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [s, study] = smallStudy(output)
    % STUDY(files, Name, Value, ...) runs the batch quietly, into the folder OUTPUT, or "out".
    if nargin < 1
        output = 'out';
    end
    s = support.scene(4);
    study = @(files, varargin) quietly(files, output, tui.probe(0.295e-3, 4, 2.5e6), s.MediumX, s.MediumZ, ...
                                       'Fs', 10e6, 'Backend', s.Setup.Backend, varargin{:});
end

function report = quietly(varargin)
    [~, ~, report] = support.warned(@() tui.batch(varargin{:}));
end

function store(file, version, varargin)
    variables = struct(varargin{:});
    folder = fileparts(file);
    if ~isempty(folder) && ~isfolder(folder)
        mkdir(folder);
    end
    save(file, '-struct', 'variables', version);
end

function write(file, bytes)
    stream = fopen(file, 'w');
    fwrite(stream, bytes);
    fclose(stream);
end

function names = listed(folder)
    listing = dir(folder);
    names = sort({listing(~[listing.isdir]).name});
end

function verifyImages(testCase, report, expected)
    verifyEqual(testCase, numel(report), numel(expected));
    for k = 1:numel(report)
        verifyTrue(testCase, ~strcmp(report(k).Status, 'failed'), report(k).Message);
        result = load(report(k).Result);
        verifyEqual(testCase, result.Image, expected{k});
    end
end

function testFormatOne(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    s = support.layered(4);
    store('scan.mat', '-v7', 'rf', s.RfData);
    probe = tui.probe(0.295e-3, 4); %#ok<NASGU>
    output = evalc('report = tui.batch(''scan.mat'', ''out'', probe, s.MediumX, s.MediumZ, s.Setup);');
    verifySubstring(testCase, output, ['1 of 1, 0:00:00 left: ', fullfile(folder, 'scan.mat'), ' done']);
    verifyEqual(testCase, report, struct('File', fullfile(folder, 'scan.mat'), 'Result', ...
                                         fullfile(folder, 'out', 'scan_tui.mat'), 'Status', 'done', ...
                                         'Identifier', '', 'Message', ''));
    result = load(report.Result);
    verifyEqual(testCase, sort(fieldnames(result))', ...
                {'FormatVersion', 'Image', 'Info', 'MediumX', 'MediumZ', 'Settings', 'Setup', 'Source', 'Version'});
    verifyEqual(testCase, {sort(fieldnames(result.Source))', sort(fieldnames(result.Settings))'}, ...
                {{'Bytes', 'File', 'Modified'}, {'Inputs', 'Loader', 'Probe', 'Removed'}});
    [image, info] = support.call(s);
    verifyEqual(testCase, {result.FormatVersion, result.Image, result.Info.Surfaces.Z, result.Source.File}, ...
                {1, image, info.Surfaces.Z, report.File});
    % A result holds enough to make its image again.
    again = tui.Imager(result.Settings.Probe, result.MediumX, result.MediumZ, result.Setup);
    verifyEqual(testCase, again.reconstruct(s.RfData), image);
end

function testARerunSkipsOnlyWhatIsTheSame(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    store('a.mat', '-v7', 'rf', s.RfData);
    store('b.mat', '-v7', 'rf', 2 * s.RfData);
    statuses = @(varargin) strjoin(arrayfun(@(entry) entry.Status, study(varargin{:}), 'UniformOutput', false)');
    verifyEqual(testCase, statuses('a.mat', 'Window', 'hann'), 'done');
    verifyEqual(testCase, statuses(folder, 'Window', 'hann'), 'skipped done');
    [~, uploads] = support.sessions();
    verifyEqual(testCase, statuses({'./out/../a.mat', 'b.mat', 'a.mat'}, 'WINDOW', 'Hann', 'MediumX', s.MediumX', ...
                                   'Backend', 'auto', struct('Note', now())), 'skipped skipped');
    [live, later] = support.sessions();
    verifyEqual(testCase, [live, later], [0, uploads]);
    store('b.mat', '-v7', 'rf', s.RfData(1:200, :, :));
    verifyEqual(testCase, statuses('*.mat', 'Window', 'hann'), 'skipped done');
    verifyEqual(testCase, statuses(dir('*.mat'), 'Window', 'hann', 'Overwrite', true), 'done done');
    verifyImages(testCase, study('a.mat'), {support.call(s)});
    verifyEqual(testCase, listed('out'), {'a_tui.mat', 'b_tui.mat'});
end

function testARecordingThatIsRewrittenAtOnceIsImagedAgain(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    for gain = 1:2
        % With no compression, both have the same size.
        store('a.mat', '-v6', 'rf', gain * s.RfData);
        verifyImages(testCase, study('a.mat'), {support.call(support.with(s, 'RfData', gain * s.RfData))});
    end
    verifyEqual(testCase, getfield(study('a.mat'), 'Status'), 'skipped');
end

function testTimesOfFilesThatMislead(testCase)
    assumeTrue(testCase, tui.internal.isOctave() && isunix(), 'this needs Octave on Linux');
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    cellfun(@(file) store(file, '-v6', 'rf', s.RfData), {'copied.mat', 'future.mat', 'hasty.mat'});
    verifyEqual(testCase, system('touch -t 202001010000 copied.mat && touch -t 203701010000 future.mat'), 0);
    study(folder);
    % A copy that keeps the old time, and a result of the very second of its recording.
    store('copied.mat', '-v6', 'rf', 2 * s.RfData);
    verifyEqual(testCase, system('touch -t 202001010000 copied.mat && touch -r hasty.mat out/hasty_tui.mat'), 0);
    report = study(folder);
    verifyEqual(testCase, {report.Status}, {'done', 'skipped', 'done'});
    verifyImages(testCase, report(1), {support.call(support.with(s, 'RfData', 2 * s.RfData))});
end

function testAResultOfTheFirstReleaseIsKeptWhole(testCase)
    % That release wrote this result, for this call. Its recording is made anew, so Source is too.
    old = load(fullfile(fileparts(mfilename('fullpath')), 'data', 'format1_tui.mat'));
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    store('scan.mat', '-v7', 'rf', int16(reshape(mod((1:3200).^2, 199) - 99, 200, 4, 4)), 't0', 1e-6);
    probe = tui.probe(0.295e-3, 4, 2.5e6, 'LensThickness', 1.3e-3, 'LensSoundSpeed', 970);
    study = @() quietly('scan.mat', 'out', probe, (-1:1) * 1e-3, (4:6) * 1e-3, 'Fs', 10e6, 'FNumber', 1, ...
                        'Window', 'Hann', 'StartTime', [], 'Backend', 'cpu');
    report = study();
    new = load(report.Result);
    verifyEqual(testCase, {sort(fieldnames(new)), new.FormatVersion, size(new.Image)}, ...
                {sort(fieldnames(old)), old.FormatVersion, size(old.Image)});
    verifyTrue(testCase, all(isfield(new.Info, fieldnames(old.Info))) && isequal(new.Setup, old.Setup));
    listing = dir('scan.mat');
    [old.Source.File, old.Source.Bytes, old.Source.Modified] = deal(report.File, listing.bytes, listing.datenum);
    save(report.Result, '-struct', 'old', '-v7');
    verifyEqual(testCase, getfield(study(), 'Status'), 'skipped');
    verifyTrue(testCase, isequaln(load(report.Result), old));
end

function testNoNameStopsAStudy(testCase)
    assumeTrue(testCase, tui.internal.isOctave() && isunix() && ~ismac(), 'this needs Octave on Linux');
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    [latin, long] = deal(char([99, 97, 102, 233]), repmat(char([195, 169]), 1, 125));
    stems = sort({'sub\scan', '\n', latin, 'a*', 'a?', 'ab', '[a]b', '50%s%d', '-v7', 'C:x', ['two', newline()], ...
                  ['it''s ', char(34), '`$(x)'], [long, '1'], [long, '2'], repmat('x', 1, 247)});
    [place, other] = deal([folder, '/', latin, ' \*%d/'], [folder, '/', latin, ' \x%d/']);
    cellfun(@mkdir, {place, other});
    images = cell(size(stems));
    for k = 1:numel(stems)
        store([place, stems{k}, '.mat'], '-v6', 'rf', k * s.RfData);
        images{k} = support.call(support.with(s, 'RfData', k * s.RfData));
    end
    cellfun(@(file) write(file, 'notes'), {[place, latin, '.txt'], [other, 'stranger.mat']});
    symlink('nowhere', [place, 'zz.mat']);
    files = cellfun(@(stem) [stem, '.mat'], stems, 'UniformOutput', false);
    cd(place);
    report = study([files, {'zz.mat'}]);
    verifyImages(testCase, report(1:end - 1), images);
    verifyEqual(testCase, {report(end).Status, report(end).Identifier}, {'failed', 'TUI:file'});
    for given = {place, [place, '*.mat'], '*'}
        again = study(given{1});
        done = again(~strcmp({again.Status}, 'failed'));
        verifyEqual(testCase, {sort({done.File}), unique({done.Status})}, ...
                    {sort({report(1:end - 1).File}), {'skipped'}});
        verifyEqual(testCase, numel(again), numel(report) + strcmp(given{1}, '*'));
    end
end

function testABadFileDoesNotStopTheRest(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    s = smallStudy();
    store('good.mat', '-v7', 'rf', s.RfData);
    write('text.mat', 'This is no MAT file, though it is long enough to have the header of one.');
    stream = fopen('good.mat');
    write('cut.mat', fread(stream, 2000));
    fclose(stream);
    store('other.mat', '-v7', 'volts', 1, 'notes', 'x');
    store('both.mat', '-v7', 'rf', s.RfData, 'iq', s.RfData);
    store('turned.mat', '-v7', 'rf', permute(s.RfData, [2, 1, 3]));
    store('mhz.mat', '-v7', 'rf', s.RfData, 'fc', 2.5);
    expected = {'text', 'MAT file'; 'cut', 'MAT file'; 'absent', 'no file'; 'other', 'volts'; 'both', 'one of RfData'
                'turned', 'permute'; 'mhz', 'MHz'};
    files = strcat([expected(:, 1); {'good'}], '.mat');
    [id, message, report] = support.warned(@() tui.batch(files, 'out', tui.probe(0.295e-3, 4, 2.5e6), s.MediumX, ...
                                                         s.MediumZ, 'Fs', 10e6, 'Backend', s.Setup.Backend));
    verifyEqual(testCase, {id, listed('out')}, {'TUI:batchFailed', {'good_tui.mat'}});
    verifySubstring(testCase, message, '7 of 8 files failed');
    for k = 1:size(expected, 1)
        verifyEqual(testCase, {report(k).Status, report(k).Result, report(k).Identifier(1:4)}, {'failed', '', 'TUI:'});
        verifySubstring(testCase, report(k).Message, expected{k, 2});
    end
    verifyImages(testCase, report(end), {support.call(s)});
end

function testFilesAsPeopleSaveThem(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    s = support.scene(4, 'StartTime', 1e-6, 'TransmitDelays', (0:3) * 1e-8);
    s.RfData = int16(s.RfData);
    [~, accented] = fileparts(folder);
    store([accented, ' v6.mat'], '-v6', 'RF', double(s.RfData), 'FS', 10e6, 'Fc', 2.5e6, 'T0', 1e-6, 'dir', 'C:', ...
          'tx_delays', s.Setup.TransmitDelays', 'element_x', s.ElementX', 'element_z', s.ElementZ', 'window', 7);
    store('v7.MAT', '-v7', 'rf_data', reshape(s.RfData, [257, 4, 1, 1]), 'setup', s.Setup, 'ElementX', s.ElementX, ...
          'ElementZ', s.ElementZ);
    store('whole.mat', '-v7', 'scan', load('v7.MAT', '-mat'));
    write('._v7.mat', 'what macOS leaves');
    % The results share the folder, and are not taken for recordings.
    for status = {'done', 'skipped'}
        report = quietly(folder, folder, [], s.MediumX', s.MediumZ', 'backend', s.Setup.Backend);
        verifyEqual(testCase, {report.Status}, repmat(status, 1, 3));
        verifyImages(testCase, report, repmat({support.call(s)}, 1, 3));
    end
end

function testPairsWinOverTheFileAndTheFileOverTheProbe(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    store('a.mat', '-v7', 'rf', s.RfData, 'fs', 9e6, 'fc', 2e6, 't0', 1e-6);
    s = support.with(s, 'CenterFrequency', 2e6);
    verifyImages(testCase, study('a.mat'), {support.call(support.with(s, 'StartTime', 1e-6))});
    verifyImages(testCase, study('a.mat', 'StartTime', []), {support.call(s)});
end

function testEverySettingThatAFileHoldsIsUsed(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    skull = support.layered(4, 'Window', 'hann', 'FNumber', 1, 'Bandwidth', 0.8, 'OutputType', 'complex');
    loose = [fieldnames(skull.Setup), struct2cell(skull.Setup)]';
    store('a.mat', '-v7', 'rf', s.RfData, loose{:});
    store('b.mat', '-v7', 'rf', s.RfData, 'water_sound_speed', 1480, 'fnumber', 2, 'ProcessingType', 1);
    water = support.with(s, 'WaterSoundSpeed', 1480, 'FNumber', 2);
    report = study(folder);
    verifyEqual(testCase, {report.Message}, {'', ''});
    verifyImages(testCase, report, {support.call(skull), support.call(water)});

    % Your pairs win, also over a type that would switch them off.
    lens = {'LenseThickness', 1e-3, 'LenseSoundSpeed', 1000, 'AcceptanceAngle', 1};
    water = support.with(support.without(water, 'FNumber'), 'ProcessingType', 2, 'NumberOfSurfaces', 0, lens{:});
    verifyImages(testCase, study('b.mat', lens{:}), {support.call(water)});
    report = study('b.mat', lens{:}, 'ProcessingType', 1);
    verifyEqual(testCase, report.Identifier, 'TUI:unusedField');
    verifySubstring(testCase, report.Message, 'LenseThickness');
end

function testOtherVariablesDoNoHarmAndNoSettingIsDroppedInSilence(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    s = support.with(s, 'WaterSoundSpeed', 1480);
    cases = {{'dir', [1, 0], 'Dir', 'C:', 'Window', ones(1, 9), 'keep', true, 'Nx', 512, 'nz', 3, ...
              'Device', 'Vantage', 'Backend', 7, 'surfaces', 1:3, 'Bandwidth', [1, 4] * 1e6, 'MediumX', 1:5, ...
              'SessionId', 'a'}, ''
             {'window', 'hann'}, 'spell it Window'
             {'bandwidth', 0.6}, 'spell it Bandwidth'
             {'lensCorrection', 0.887}, 'spell it LensCorrection'
             {'Window', 'hamming'}, 'Window was not used'
             {'acceptance_angle', 30}, 'acceptance_angle was not used'
             {'lens_thickness', 1.3e-3}, 'lens_thickness was not used'
             {'BoneThickness', 4e-3}, 'BoneThickness was not used'
             {'sound_speed_map', 1540 * ones(9)}, 'sound_speed_map was not used'
             {'ProcessingType', 2}, 'ProcessingType was not used'
             {'LensIndex', 1:5}, 'LensIndex was not used'
             {'water_sound_speed', 1500}, 'another variable gives WaterSoundSpeed'
             {'t0', 1e-6, 'Setup', struct('StartTime', 0)}, 'StartTime was not used, because its Setup'
             {'MediumZ', 1:5, 'Setup', struct('LenseThicknessIndex', 0)}, 'LenseThicknessIndex counted rows'};
    for k = 1:size(cases, 1)
        store(sprintf('%02d.mat', k), '-v7', 'rf', s.RfData, 'WaterSoundSpeed', 1480, cases{k, 1}{:});
    end
    report = study(folder);
    verifyImages(testCase, report, repmat({support.call(s)}, size(report)));
    verifyEqual(testCase, {report.Identifier}, [{''}, repmat({'TUI:unusedField'}, 1, numel(report) - 1)]);
    for k = 2:numel(report)
        verifySubstring(testCase, report(k).Message, cases{k, 2});
    end
    % The variables take no blame for another fault.
    report = study('04.mat', 'TransmitElement', 9);
    verifyEqual(testCase, report.Status, 'failed');
    verifySubstring(testCase, report.Message, 'Setup.TransmitElement');
end

function testEachFileKeepsItsOwnWarnings(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    given = {'Setup', struct('Surfaces', struct('X', 0, 'Z', [4e-3, 7e-3]))};
    store('a.mat', '-v7', 'rf', 0 * s.RfData, 'c', 1480);
    store('b.mat', '-v7', 'rf', 0 * s.RfData);
    store('c.mat', '-v7', 'rf', s.RfData, given{:});
    store('d.mat', '-v7', 'rf', cat(4, s.RfData, 0 * s.RfData), given{:});
    store('e.mat', '-v7', 'rf', 0 * s.RfData, given{:});
    % The report has them even if the user has asked for a quiet run.
    states = warning('off', 'TUI:droppedFrame');
    first = study(folder, 'BoneSoundSpeed', 3200);
    warning(states);
    again = study(folder, 'BoneSoundSpeed', 3200);
    verifyEqual(testCase, {first.Identifier}, ...
                {'TUI:surfaceNotFound', 'TUI:surfaceNotFound', '', 'TUI:droppedFrame', 'TUI:droppedFrame'});
    verifyEqual(testCase, {again.Status; again.Identifier; again.Message}, ...
                [repmat({'skipped'}, 1, 5); {first.Identifier; first.Message}]);
    cellfun(@(part) verifySubstring(testCase, again(1).Message, part), {'c = 1480', 'all zeros'});

    % A result of the first release has no warnings, but it has the doubts of its surfaces.
    for k = 2:3
        old = load(first(k).Result);
        old.Info = rmfield(old.Info, 'Warnings');
        save(first(k).Result, '-struct', 'old', '-v7');
    end
    again = study({'b.mat', 'c.mat'}, 'BoneSoundSpeed', 3200);
    verifyEqual(testCase, {again.Status; again.Identifier}, {'skipped', 'skipped'; 'TUI:surfaceNotFound', ''});
    verifySubstring(testCase, again(2).Message, 'stored no warnings');
end

function testAListOfPixelsWithItsTransmitsKept(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    s = support.with(support.asList(s), 'Keep', 'transmits');
    store('a.mat', '-v7', 'rf', s.RfData);
    settings = {'MediumX', s.MediumX, 'MediumZ', s.MediumZ, 'Keep', 'transmits'};
    verifyImages(testCase, study(folder, settings{:}), {support.call(s)});
    verifyEqual(testCase, getfield(study(folder, settings{:}), 'Status'), 'skipped');
end

function testAVerasonicsWorkspace(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    s = support.layered(4, 'TransmitElement', [1, 4], 'StartTime', 1e-6);
    s.RfData = int16(s.RfData);
    workspace = support.verasonics(s, 'mm', 'NS200BW', 1, 1.3);
    save('run.mat', '-struct', 'workspace', '-v7');
    sequence = [fieldnames(workspace), num2cell(struct2cell(workspace))]';
    store('beside.mat', '-v7', sequence{:}, 'WaterSoundSpeed', 1480, 'Fs', 10, 't0', 5, 'frameRate', 100, ...
          'Setup', struct('FNumber', 2, 'Nx', 512));
    store('mhz.mat', '-v7', sequence{:}, 'WaterSoundSpeed', 1.48, 'SamplingFrequency', 10, 'Setup', 'L7-4');
    for t = [s, support.with(support.without(s, 'LenseThickness'), 'LenseThicknessIndex', 3)]
        report = quietly('run.mat', 'out', [], t.MediumX, t.MediumZ, ...
                         rmfield(t.Setup, {'ProcessingType', 'TransmitElement', 'StartTime'}));
        verifyEqual(testCase, report.Status, 'done', report.Message);
        result = load(report.Result);
        verifyLessThan(testCase, support.misfit(result.Image, support.call(t)), 1e-3);
    end

    % Only the user knows whether given times run through the lens. With no lens in the medium, the correction stays.
    given = support.imager(s);
    [x, z] = meshgrid(s.MediumX, s.MediumZ);
    times = reshape(given.travelTimes([x(:), z(:)]), [size(x), 4]);
    corrected = 1e-6 - 2 * 1.3 / 2.5e6;
    cases = {{'TravelTimes', times}, corrected, 'TUI:unusedField'
             {'TravelTimes', times, 'LensCorrection', []}, corrected, ''
             {'TravelTimes', times, 'LensCorrection', [], 'StartTime', 1e-6}, 1e-6, ''
             {'LensThicknessIndex', 0, 'LensSoundSpeed', 970}, corrected, ''};
    for row = cases'
        report = quietly('run.mat', 'out', [], s.MediumX, s.MediumZ, 'Backend', s.Setup.Backend, row{1}{:});
        result = load(report.Result);
        verifyEqual(testCase, result.Setup.StartTime, row{2}, 'AbsTol', 1e-15);
        verifyEqual(testCase, report.Identifier, row{3}, report.Message);
    end

    % Settings beside the sequence count, but not the script's own variables.
    report = quietly({'beside.mat', 'mhz.mat'}, 'out', [], s.MediumX, s.MediumZ, 'Backend', s.Setup.Backend);
    [beside, mhz] = deal(load(report(1).Result), load(report(2).Result));
    verifyEqual(testCase, {beside.Setup.WaterSoundSpeed, beside.Setup.FNumber, beside.Setup.SamplingFrequency, ...
                           report(1).Message, mhz.Setup.WaterSoundSpeed, mhz.Setup.SamplingFrequency}, ...
                {1480, 2, 10e6, '', 1560, 10e6});
    verifySubstring(testCase, report(2).Message, 'WaterSoundSpeed was not used');
    verifySubstring(testCase, report(2).Message, 'SamplingFrequency was not used');
end

function testALoaderOfYourOwn(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    bytes = uint8(abs(s.RfData) / 40);
    write('scan.bin', bytes);
    loader = @(gain) @(file) struct('rfdata', gain * readBytes(file, size(bytes)), 't0', 1e-6);
    for trial = {1, 'done'; 1, 'skipped'; 2, 'done'}'
        report = study('scan.bin', 'Loader', loader(trial{1}));
        verifyEqual(testCase, report.Status, trial{2}, report.Message);
        verifyImages(testCase, report, ...
                     {support.call(support.with(s, 'RfData', trial{1} * double(bytes), 'StartTime', 1e-6))});
    end
    report = study('scan.bin', 'Loader', @badHeader);
    verifyEqual(testCase, {report.Status, report.Identifier, listed('out')}, ...
                {'failed', 'Lab:header', {'scan_tui.mat'}});
    verifyImages(testCase, study('scan.bin', 'Loader', @(file) s.RfData), {support.call(s)});
end

function rf = badHeader(~) %#ok<STOUT>
    error('Lab:header', 'Bad header.');
end

function rf = readBytes(file, shape)
    stream = fopen(file);
    rf = reshape(fread(stream), shape);
    fclose(stream);
end

function testNoResultReplacesAnotherOrAFileOfYours(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    files = fullfile({'one', 'two', 'three'}, 'rf.mat');
    images = cell(1, 3);
    for k = 1:3
        store(files{k}, '-v7', 'rf', k * s.RfData);
        images{k} = support.call(support.with(s, 'RfData', k * s.RfData));
    end
    first = [study(files{1}); study(files(2:3))];
    again = study(fliplr(files));
    verifyEqual(testCase, {again.Status; again.Result}, [repmat({'skipped'}, 1, 3); fliplr({first.Result})]);
    verifyImages(testCase, first, images);

    store('mine.mat', '-v7', 'rf', s.RfData);
    write(fullfile('out', 'mine_tui.mat'), 'my notes');
    verifyImages(testCase, study('mine.mat'), images(1));
    verifyEqual(testCase, fileread(fullfile('out', 'mine_tui.mat')), 'my notes');

    future = load(first(1).Result);
    future.FormatVersion = 2;
    save(first(1).Result, '-struct', 'future', '-v7');
    report = study(files{1}, 'Overwrite', true);
    verifySubstring(testCase, report.Message, 'later TUI');
    verifyTrue(testCase, isequaln(load(first(1).Result), future));
end

function code = inProcess(varargin)
    % The scene's batch over all the files here, as code for SUPPORT.OCTAVE.
    code = ['s = support.scene(4); r = tui.batch(pwd(), ''out'', tui.probe(0.295e-3, 4), ', ...
            's.MediumX, s.MediumZ, s.Setup', sprintf(', %s', varargin{:}), '); disp([r.Status, r.Message])'];
end

function testAFullDiskOrAKillLeavesTheOldResult(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study] = smallStudy();
    store('a.mat', '-v7', 'rf', s.RfData);
    report = study(folder);
    % No file may grow past 1 kB. The signal that says so kills Octave, unless it is ignored.
    limited = @(code) ['ulimit -f 2; ', support.octave(testCase, [code, inProcess('''FNumber'', 1')])];
    output = support.succeeds(testCase, ['trap '''' XFSZ; ', limited('')]);
    verifySubstring(testCase, output, 'disk has room');
    verifyEqual(testCase, listed('out'), {'a_tui.mat'});
    verifyImages(testCase, report, {support.call(s)});

    % This SAVE writes a little and then dies.
    mkdir('dying');
    write(fullfile('dying', 'save.m'), ...
          ['function save(file, varargin); f = fopen(file, ''w''); fwrite(f, ''MATLAB''); ', ...
           'fclose(f); kill(getpid(), 9); end']);
    [status, ~] = system(support.octave(testCase, ['addpath(''dying''); ', inProcess('''FNumber'', 1')]));
    verifyEqual(testCase, [status ~= 0, numel(listed('out'))], [1, 2]);
    verifyImages(testCase, report, {support.call(s)});
    verifyImages(testCase, study(folder, 'FNumber', 1), {support.call(support.with(s, 'FNumber', 1))});
end

function assumeWorkers(testCase)
    assumeTrue(testCase, ~tui.internal.isOctave() || ~isempty(pkg('list', 'parallel')), ...
               'this needs the parallel package');
end

function [s, study, files] = studyForWorkers(folder, count)
    % Octave's parallel package starts no more workers once the folder that its last ones were started from is gone.
    cd(tempdir());
    [s, study] = smallStudy(fullfile(folder, 'out'));
    files = arrayfun(@(k) fullfile(folder, sprintf('%d.mat', k)), 1:count, 'UniformOutput', false);
end

function testSeveralProcessesGiveTheSameResults(testCase)
    assumeWorkers(testCase);
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study, files] = studyForWorkers(folder, 5);
    images = cell(1, 5);
    for k = 1:5
        store(files{k}, '-v7', 'rf', k * s.RfData);
        images{k} = support.call(support.with(s, 'RfData', k * s.RfData));
    end
    write(files{3}, 'broken');
    [~, before] = support.sessions();
    report = study(folder, 'Workers', 2, 'Progress', false);
    [~, after] = support.sessions();
    verifyEqual(testCase, {report.Status}, {'done', 'done', 'failed', 'done', 'done'});
    verifyImages(testCase, report([1, 2, 4, 5]), images([1, 2, 4, 5]));
    verifyTrue(testCase, after == before || ~tui.internal.isOctave(), 'the work was done in this process');
    gain = 2;
    verifyImages(testCase, study(files(1:2), 'Workers', 2, 'Progress', false, ...
                                 'Loader', @(file) gain * getfield(load(file), 'rf')), images([2, 4]));
end

function testAKilledWorkerLosesOnlyItsOwnFile(testCase)
    assumeWorkers(testCase);
    assumeTrue(testCase, tui.internal.isOctave(), 'this would shut down the pool of MATLAB');
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [s, study, files] = studyForWorkers(folder, 6);
    images = cell(size(files));
    for k = 1:6
        store(files{k}, '-v7', 'rf', k * s.RfData, 'signal', 9 * (k == 3));
        images{k} = support.call(support.with(s, 'RfData', k * s.RfData));
    end
    write(files{1}, 'broken');
    % Signal 0 does nothing.
    loader = @(file) getfield(load(file, '-mat'), 'rf') + kill(getpid(), getfield(load(file, '-mat'), 'signal'));
    report = study(files, 'Workers', 2, 'Progress', false, 'Loader', loader);
    verifyEqual(testCase, {report.Status}, {'failed', 'done', 'failed', 'done', 'done', 'done'});
    verifyImages(testCase, report([2, 4:6]), images([2, 4:6]));
    % The one file that is due on a rerun must not come to this process.
    again = study(files(2:end), 'Workers', 2, 'Progress', false, 'Loader', loader);
    verifyEqual(testCase, {again.Status}, {'skipped', 'failed', 'skipped', 'skipped', 'skipped'});
    for entry = [report(3), again(2)]
        verifyEqual(testCase, entry.Identifier, 'TUI:worker');
        verifySubstring(testCase, entry.Message, [entry.File, ' was killed by signal 9']);
    end
    cd(folder);
    listing = dir('out');
    verifyEqual(testCase, {listing([listing.isdir]).name}, {'.', '..'});
end

function testAShareThatIsHandedOnGoesPastTheFileThatKilled(testCase)
    % As MATLAB does when a worker dies: another starts on the same share, with the same journal.
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    s = support.scene(4);
    job = struct('Loader', @(file) s.RfData, 'Workers', 1, 'Progress', false, 'Journal', folder, 'Removed', {{}}, ...
                 'Probe', struct('ElementX', s.ElementX, 'ElementZ', s.ElementZ), 'Inputs', s.Setup);
    [job.Inputs.MediumX, job.Inputs.MediumZ] = deal(s.MediumX, s.MediumZ);
    share = tui.internal.study.planBatch({'a'; 'b'; 'c'}, folder, setfield(job, 'Overwrite', true)); %#ok<SFLD>
    tui.internal.study.journal(job, 1, setfield(share(1), 'Status', 'done'), 0); %#ok<SFLD>
    tui.internal.study.journal(job, 2, share(2), 0);
    report = tui.internal.study.batchWorker(job, share, 1:3, 1);
    verifyEqual(testCase, {report.Status; report.Identifier}, {'done', 'failed', 'done'; '', 'TUI:worker', ''});
    verifyEqual(testCase, cellfun(@isfile, {report.Result}), [false, false, true]);
end

function testEachWorkerTakesAGpuOfItsOwn(testCase)
    assumeWorkers(testCase);
    assumeTrue(testCase, support.isStandIn(), 'this needs the stand-in driver');
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    s = smallStudy();
    for k = 1:4
        store(sprintf('%d.mat', k), '-v7', 'rf', s.RfData);
    end
    support.succeeds(testCase, ['STANDIN_DEVICES=80,61,90 ', support.octave(testCase, inProcess('''Workers'', 2'))]);
    for k = 1:4
        result = load(fullfile('out', sprintf('%d_tui.mat', k)));
        verifyEqual(testCase, result.Info.DeviceName, sprintf('Stand-in %d', 3 - 2 * mod(k, 2)));
    end
end

function testBadInput(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    write('plain', 'a file');
    grid = {'L7-4', 0, 0};
    cases = {{'a.mat', 'out'}, 'TUI:nrhs', {'probe'}
             [{7, 'out'}, grid], 'TUI:class', {'files'}
             [{'*.mat', 'out'}, grid], 'TUI:file', {'no recordings'}
             [{{}, 'out'}, grid], 'TUI:file', {'no recordings'}
             [{'a.mat', 7}, grid], 'TUI:class', {'outputFolder'}
             [{'a.mat', fullfile('plain', 'out')}, grid], 'TUI:file', {'cannot make'}
             {'a.mat', 'out', 'L7-4', [], 0}, 'TUI:size', {'x is'}
             [{'a.mat', 'out'}, grid, {'Loader', 7}], 'TUI:class', {'Loader'}
             [{'a.mat', 'out'}, grid, {'Workers', 0}], 'TUI:value', {'Workers'}
             [{'a.mat', 'out'}, grid, {'Overwrite', 'yes'}], 'TUI:value', {'true or false'}
             [{'a.mat', 'out'}, grid, {'Worker', 2}], 'TUI:value', {'''Workers'''}};
    for row = cases'
        support.refuses(testCase, @() tui.batch(row{1}{:}), row{2}, row{3}{:});
    end
    verifyTrue(testCase, ~isfolder('out'));
end
