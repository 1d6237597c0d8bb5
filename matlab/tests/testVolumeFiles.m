function tests = testVolumeFiles()
    % TESTVOLUMEFILES  Matrix probes in tui.read, tui.fromVerasonics, tui.batch and tui.sample.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [place, x, y, z] = target()
    % The point of scripts/make-test-files, and voxels around it. It is at the middle of none of their axes.
    place = [1, -0.6, 10] * 1e-3;
    [x, y, z] = deal(place(1) + (-7:5) * 0.025e-3, place(2) + (-4:6) * 0.025e-3, place(3) + (-6:8) * 0.0125e-3);
end

function rf = echoes(places, delays)
    % Those of the target from 12 us on, at 5 MHz and 1540 m/s, for the first of a transmit's wavelets to reach it.
    times = sqrt(sum((places - target()).^2, 2))' / 1540;
    lags = 5e6 * (12e-6 + (0:79)' / 20e6 - times - min(delays + times));
    rf = int16(2000 * exp(-lags.^2) .* cos(2 * pi * lags));
end

function stored = plainFile(x, y)
    % The variables of a plain file, with one unsteered wave.
    stored = struct('rf', echoes([x(:), y(:), 0 * x(:)], 0), 'fs', 20e6, 'fc', 5e6, 't0', 12e-6, 'element_x', x, ...
                    'element_y', y, 'element_z', 0 * x, 'tx_delays', zeros(1, numel(x)));
end

function stored = plainMatrix()
    [x, y] = ndgrid((-3.5:3.5) * 0.4e-3, (-2.5:2.5) * 0.5e-3);
    stored = plainFile(x(:)', y(:)');
end

function file = saved(file, stored) %#ok<INUSD>
    save(file, '-struct', 'stored', '-v6');
end

function w = vermon(units)
    % 32 x 32 elements in four banks of 256, with a blank row between them, multiplexed onto 256 channels. A flash of
    % all the banks at once, and a diverging wave of one element from each channel, are heard by each bank in turn.
    [x, y] = ndgrid((-15.5:15.5) * 0.3e-3, (setdiff(1:35, [9, 18, 27]) - 18) * 0.3e-3);
    [places, bank, channel] = deal([x(:), y(:), 0 * x(:)], ceil((1:1024)' / 256), mod(37 * (1:1024)', 256) + 1);
    active = [bank == 1:4, true(1024, 1), bank == mod(channel, 4) + 1];
    perMetre = 1e3 * strcmp(units, 'mm') + 5e6 / 1540 * strcmp(units, 'wavelengths');
    w.Trans = struct('frequency', 5, 'units', units, 'type', 2, 'ElementPos', [perMetre * places, zeros(1024, 2)], ...
                     'ConnectorES', (1:1024)', 'HVMux', struct('Aperture', active .* channel));
    lengths = sqrt(sum((places - [-1, 2, -8] * 1e-3).^2, 2))';
    delays = [0 * lengths; (lengths - min(lengths)) / 1540];
    w.TW = struct('peak', 2);
    w.TX = struct('aperture', {5, 6}, 'Apod', num2cell(double(active(:, 5:6)'), 2)', ...
                  'Delay', num2cell(5e6 * delays .* active(:, 5:6)', 2)');
    delays(~active(:, 5:6)') = NaN;
    w.RcvData = {zeros(8 * 80, 256, 'int16')};
    for k = 1:8
        [wave, heard, span] = deal(ceil(k / 4), mod(k - 1, 4) + 1, 80 * (k - 1) + (1:80));
        rf = echoes(places, delays(wave, :));
        w.RcvData{1}(span, channel(active(:, heard))) = rf(:, active(:, heard));
        w.Receive(k) = struct('aperture', heard, 'Apod', double(active(:, heard)'), 'startDepth', 31, 'acqNum', k, ...
                              'decimSampleRate', 20, 'startSample', span(1), 'endSample', span(end));
        w.Event(k) = struct('tx', wave, 'rcv', k);
    end
end

function verifyPeak(testCase, name, image)
    [place, x, y, z] = target();
    verifyEqual(testCase, size(image), [numel(z), numel(x), numel(y)]);
    [~, peak] = max(abs(image(:)));
    [row, column, slice] = ind2sub(size(image), peak);
    miss = abs([x(column), y(slice), z(row)] - place);
    support.record([name, ': x, y and z in mm'], 1e3 * miss);
    verifyLessThan(testCase, miss, 0.049e-3);
end

function r = verifyPoint(testCase, file, varargin)
    % The transmits must also agree in phase there, which the envelope's peak need not show.
    [id, message, r] = support.warned(@() tui.read(file, varargin{:}));
    verifyEqual(testCase, id, '', message);
    verifyEqual(testCase, {r.ElementY, size(r.ElementY)}, {r.Setup.ElementY, size(r.ElementX)});
    [~, x, y, z] = target();
    imager = tui.Imager(r, x, z, 'MediumY', y, 'Backend', support.backend(), 'OutputType', 'complex', ...
                        'Keep', 'transmits');
    [id, message, parts] = support.warned(@() imager.reconstruct(r.RfData));
    verifyEqual(testCase, id, '', message);
    [~, stem, ending] = fileparts(file);
    verifyPeak(testCase, [stem, ending], sum(parts, 4));
    verifyLessThan(testCase, double(1 - abs(sum(parts(7, 8, 5, :))) / sum(abs(parts(7, 8, 5, :)))), 0.02);
end

function report = studied(files, probe, varargin)
    [~, x, ~, z] = target();
    [~, ~, report] = support.warned(@() tui.batch(files, 'out', probe, x, z, 'Backend', support.backend(), ...
                                                  varargin{:}));
end

function testUff(testCase)
    % A plane, a diverging and a focused wave, each steered both ways. The last has 5 by 4 elements.
    r = verifyPoint(testCase, support.fixture('matrix.uff'));
    places = [r.ElementX; r.ElementY; r.ElementZ];
    source = [-2; 1.2; -20] * 1e-3;
    lengths = [[0.1, -0.06, 1] / norm([0.1, -0.06, 1]) * places; sqrt(sum((places - source).^2)) - norm(source)];
    verifyEqual(testCase, r.Setup.TransmitDelays, lengths / 1500 - [0; 0.13e-6], 'AbsTol', 1e-11);
    r = verifyPoint(testCase, support.fixture('matrix_focused.uff'));
    verifyEqual(testCase, nnz(~isnan(r.Setup.TransmitDelays)), 20);
    r = verifyPoint(testCase, support.fixture('matrix_singles_iq.uff'));
    verifyEqual(testCase, r.Setup.TransmitElement, [3, 46]);
    support.refuses(testCase, @() tui.read(support.fixture('matrix_grid.uff')), 'TUI:file', 'along x or y first');
end

function testZeaWithFewerChannelsThanElements(testCase)
    r = verifyPoint(testCase, support.fixture('matrix.hdf5'));
    verifyEqual(testCase, r.Setup.ReceiveElements, repmat([1:24; 48:-1:25], 2, 1));
end

function testAMultiplexedMatrix(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    r = verifyPoint(testCase, saved('run.mat', vermon('mm')));
    verifyEqual(testCase, {sum(~isnan(r.Setup.TransmitDelays), 2), size(r.Setup.ReceiveElements)}, ...
                {repelem([1024; 256], 4), [8, 256]});
    [Setup, RfData, ElementX, ElementZ] = tui.fromVerasonics(vermon('wavelengths'));
    verifyEqual(testCase, Setup.ElementY([1, 256, 257, 1024]), [-5.1, -3, -2.4, 5.1] * 1e-3, 'AbsTol', 1e-12);
    [~, x, Setup.MediumY, z] = target();
    Setup.Backend = support.backend();
    verifyPeak(testCase, 'in wavelengths', TUI_Main(1, Setup, x, z, [], RfData, [], [], ElementX, ElementZ));
end

function testASparseArrayWithNoMultiplexer(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    turns = 2.39996 * (1:40);
    stored = plainFile(0.4e-3 * sqrt(1:40) .* cos(turns), 0.4e-3 * sqrt(1:40) .* sin(turns));
    Setup = struct('ProcessingType', 1, 'CenterFrequency', 5e6, 'WaterSoundSpeed', 1540, 'StartTime', 12e-6, ...
                   'TransmitDelays', stored.tx_delays);
    s = struct('Setup', Setup, 'RfData', stored.rf, 'ElementX', stored.element_x, 'ElementZ', stored.element_z);
    w = support.verasonics(s, 'mm', 'NS200BW', 1, 0);
    w.Trans.ElementPos(:, 2) = 1e3 * stored.element_y;
    r = verifyPoint(testCase, saved('run.mat', w));
    verifyEqual(testCase, r.Setup.ReceiveChannel, w.Trans.Connector');
end

function testScannersArraysThatAreRefused(testCase)
    w = vermon('mm');
    cases = {setfield(w, 'Trans', 'type', 4), 'row-column'
             setfield(w, 'Trans', 'type', 3), 'annular'
             setfield(w, 'TX', {1}, 'Delay', w.Trans.ElementPos(:, 2)' + 6), 'joins elements'
             setfield(w, 'TX', {1}, 'Apod', w.Receive(1).Apod), 'joins elements'
             setfield(w, 'Receive', {2}, 'aperture', 5), 'joins elements'}; %#ok<*SFLD>
    for k = 1:size(cases, 1)
        support.refuses(testCase, @() tui.fromVerasonics(cases{k, 1}), 'TUI:value', cases{k, 2});
    end
end

function testAPlainFile(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    stored = plainMatrix();
    for name = {'element_x', 'element_y', 'element_z'}
        stored.(name{1}) = reshape(stored.(name{1}), 8, 6);
    end
    % The pixels are never the file's.
    stored.medium_y = 3e-3;
    r = verifyPoint(testCase, saved('a.mat', stored));
    verifyEqual(testCase, isfield(r.Setup, 'MediumY'), false);
    stored.Setup.MediumY = 3e-3;
    [id, message, r] = support.warned(@() tui.read(saved('a.mat', stored)));
    verifyEqual(testCase, {id, isfield(r.Setup, 'MediumY')}, {'TUI:unusedField', false});
    verifySubstring(testCase, message, 'Setup.MediumY');
    verifyPoint(testCase, 'a.mat', 'MediumY', []);
end

function testARowAtOneY(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [place, x, ~, z] = target();
    stored = plainFile((-7.5:7.5) * 0.3e-3, repmat(place(2), 1, 16));
    imaged = @(r, varargin) reconstruct(tui.Imager(r, x, z, 'Backend', support.backend(), varargin{:}), r.RfData);
    flat = tui.read(saved('a.mat', rmfield(stored, 'element_y')));
    for y = {0, 1e-8 * (1:16)}
        verifyEqual(testCase, tui.read(saved('a.mat', setfield(stored, 'element_y', y{1}))), flat);
    end
    for y = {place(2), place(2) + 1e-8 * (0:15)}
        [id, ~, r] = support.warned(@() tui.read(saved('a.mat', setfield(stored, 'element_y', y{1}))));
        verifyEqual(testCase, {id, isfield(r, 'ElementY'), r.Setup.ElementY}, {'', false, stored.element_y});
    end
    % Its own plane is the default, and a volume has that at the file's y.
    verifyEqual(testCase, imaged(r), imaged(flat));
    verifyLessThan(testCase, support.misfit(imaged(r, 'MediumY', place(2)), imaged(flat)), 0.01);
end

function testLayoutsThatMislead(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    along = (-7.5:7.5) * 0.3e-3;
    cases = {plainFile([along, 0 * along], [0 * along, along]), 'row-column'
             plainFile(along, along), 'one row'
             plainFile(0 * along + 1e-3, along), 'one row'};
    for k = 1:size(cases, 1)
        [id, message] = support.warned(@() tui.read(saved('a.mat', cases{k, 1})));
        verifyEqual(testCase, id, 'TUI:assumed');
        verifySubstring(testCase, message, cases{k, 2});
    end
    verifyEqual(testCase, getfield(studied('a.mat', []), 'Identifier'), 'TUI:assumed');
    % Both mends of a row along y hold.
    [place, ~, y, z] = target();
    for mend = {place(1), {'MediumY', y}; y, {'ElementX', along, 'ElementY', []}}'
        [id, message, r] = support.warned(@() tui.read('a.mat', mend{2}{:}));
        verifyEqual(testCase, id, '', message);
        image = reconstruct(tui.Imager(r, mend{1}, z, 'Backend', support.backend()), r.RfData);
        [~, peak] = max(image(:));
        verifyEqual(testCase, [y(ceil(peak / numel(z))), z(mod(peak - 1, numel(z)) + 1)], place(2:3), ...
                    'AbsTol', 0.049e-3);
    end

    w = vermon('mm');
    w.Trans.ElementPos(:, 1:2) = [zeros(1024, 1), (1:1024)' / 10];
    readers = {@() tui.fromVerasonics(w), @() tui.read(saved('w.mat', w)), @() tui.read('w.mat', 'MediumY', y)};
    verifyEqual(testCase, cellfun(@support.warned, readers, 'UniformOutput', false), ...
                {'TUI:assumed', 'TUI:assumed', ''});
end

function testABatchOfVolumes(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [~, x, y, z] = target();
    files = {support.fixture('matrix.uff'), support.fixture('matrix.hdf5')};
    report = studied(files, [], 'MediumY', y);
    verifyEqual(testCase, {report.Status; report.Message}, {'done', 'done'; '', ''});
    for entry = reshape(report, 1, [])
        result = load(entry.Result);
        verifyPeak(testCase, 'in a batch', result.Image);
    end
    verifyEqual(testCase, {result.FormatVersion, result.Setup.MediumY, numel(fieldnames(result))}, {1, y, 9});
    verifyEqual(testCase, getfield(studied(files(2), [], 'mediumy', y'), 'Status'), 'skipped');

    % Another y is another result: a slice, the slice y = 0, and a list.
    imaged = @(varargin) getfield(load(getfield(studied(files(2), [], varargin{:}), 'Result')), 'Image');
    verifyLessThan(testCase, support.misfit(imaged('MediumY', y(2)), result.Image(:, :, 2)), 1e-3);
    verifyEqual(testCase, imaged(), imaged('MediumY', 0));
    [listZ, listX, listY] = ndgrid(z, x, y);
    list = imaged('MediumX', listX, 'MediumY', listY, 'MediumZ', listZ);
    verifyLessThan(testCase, support.misfit(list, result.Image), 1e-3);
end

function testWrongPixelsFailOnce(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    for trial = {-3:3, 'TUI:value'; NaN, 'TUI:value'; 'y', 'TUI:class'; zeros(2), 'TUI:size'}'
        support.refuses(testCase, @() studied(support.fixture('matrix.uff'), [], 'MediumY', trial{1}), ...
                        trial{2}, 'MediumY');
    end
end

function testAProbesYIsOfItsOwnElementsAlone(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [stored, row] = deal(plainMatrix(), plainFile((-23.5:23.5) * 0.1e-3, zeros(1, 48)));
    files = {saved('matrix.mat', stored), saved('no_y.mat', rmfield(stored, 'element_y')), saved('row.mat', row), ...
             support.fixture('walking.uff')};
    probe = tui.read(files{1});
    report = studied(files, probe);
    verifyEqual(testCase, {report.Message}, {'', '', '', ''});
    results = cellfun(@load, {report.Result});
    verifyEqual(testCase, {arrayfun(@(result) isfield(result.Setup, 'ElementY'), results), results(2).Image}, ...
                {[true, true, false, false], results(1).Image});
    report = studied(files{1}, [], 'Loader', @(file) setfield(probe, 'ElementY', -probe.ElementY));
    verifyEqual(testCase, getfield(load(report.Result), 'Setup', 'ElementY'), -probe.ElementY);
end

function testTheSample(testCase)
    d = tui.sample('volume_a');
    file = tui.internal.toolboxFolder('examples', 'data', 'volume_a.mat');
    [~, message] = support.warned(@() tui.read(file));
    verifySubstring(testCase, message, 'c_skin = 1560');
    [id, message, r] = support.warned(@() tui.read(file, 'WaterSoundSpeed', d.c_skin));
    verifyEqual(testCase, id, '', message);
    verifyEqual(testCase, {size(r.RfData), r.ElementY, r.Setup.TransmitDelays, size(d.truth.points)}, ...
                {[400, 1024, 9], d.element_y, d.tx_delays, [6, 3]});
end
