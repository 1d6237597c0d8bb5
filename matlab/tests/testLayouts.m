function tests = testLayouts()
    % TESTLAYOUTS  tui.read on UFF's apertures, on PICMUS, and on HDF5 files of other kinds.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function items = beams(places, foci, varargin)
    % A focused wave at f/4 for each row of FOCI. Each further input has more pairs for one wave.
    waves = cell(1, size(foci, 1));
    for k = 1:numel(waves)
        waves{k} = [{'source', foci(k, :), 'apodization/window', 1, 'apodization/f_number', 4}, ...
                    varargin{k:min(k, end)}];
    end
    items = support.asUff(ones(4, size(places, 1), numel(waves)), places, waves, 'sampling_frequency', 20e6, ...
                          'initial_time', 0, 'sound_speed', 1540, 'pulse/center_frequency', 5e6);
end

function testEachBeamHasItsOwnAperture(testCase)
    % Element e is at x = e - 21 mm, or so far along the arc. A focus 38 mm away is fired by 9.5 mm of them.
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    onArc = @(along, depth) (0.06 + depth) * [sin(along / 0.06), 0 * along, cos(along / 0.06)] - [0, 0, 0.06];
    [flat, convex] = deal((-20:20)' * [1e-3, 0, 0], onArc((-20:20)' * 1e-3, 0));
    steered = @(degrees) 0.038 * [sind(degrees), 0 * degrees, cosd(degrees)];
    [foot, unset, shifted] = deal(onArc(0.012, 0), {'origin', [0, 0, 0]}, [6e-3, 0, 0]);
    sector = {'apodization/focus@class', 'uff.sector_scan'};
    cases = {'along the normal', beams(convex, onArc(0.012, 0.038), {'origin', foot}), [29, 37]
             'with no origin', beams(convex, onArc([-0.014; 0.012], 0.038), unset, unset), [3, 11; 29, 37]
             'about the centre', beams(convex, onArc(0.012, 0.038), {'apodization/origin', [0, 0, -0.06]}), [29, 37]
             'steered off the normal', beams(convex, foot + steered(-10), {'origin', foot}), [29, 37]
             'steered from an origin', beams(flat, shifted + steered(-20), {'origin', shifted}), [23, 31]
             'from that of its window', beams(flat, shifted + steered(20), {'apodization/origin', shifted}), [23, 31]
             'one from 0', beams(flat, [0 * shifted; shifted] + steered(20), unset, {'origin', shifted}), ...
             [17, 25; 23, 31]
             'aimed by a sector scan', beams(flat, steered(20), [unset, sector]), [17, 25]
             'a fan', beams(flat, steered([-20; 0; 20]), unset, unset, unset), repmat([17, 25], 3, 1)
             'walking', beams(flat, [-1; 1] * shifted + steered(0), unset, unset), [11, 19; 23, 31]
             'tilted', beams(flat, steered(20), {'apodization/tilt', [20 * pi / 180, 0]}), [16, 25]
             'at most 5 mm', beams(flat, steered(0), {'apodization/maximum_aperture', 5e-3}), [19, 23]
             'listed', beams(flat, steered(0), {'apodization/apodization_vector', double(1:41 > 3)}), [4, 41]
             'diverging', beams(flat, -steered(0)), [1, 41]};
    support.writeHdf5(testCase, cases(:, 1:2));
    for k = 1:size(cases, 1)
        fires = ~isnan(getfield(tui.read(cases{k, 1}), 'Setup', 'TransmitDelays'));
        verifyEqual(testCase, fires, 1:41 >= cases{k, 3}(:, 1) & 1:41 <= cases{k, 3}(:, 2), cases{k, 1});
    end
end

function items = picmus(mixer, frames, rate)
    % Three plane waves, which pass the origin at time 0. The point is at (1, 12) mm, and moves away at 0.05 m/s.
    [x, angles, times] = deal((-15.5:15.5) * 0.3e-3, [-0.1; 0; 0.12], 13e-6 + (0:159)' / 20e6);
    depths = 12e-3 + 0.05 * reshape(0:3 * frames - 1, 1, 1, 3, []) / rate;
    out = 1e-3 * sin(reshape(angles, 1, 1, [])) + depths .* cos(reshape(angles, 1, 1, []));
    lags = 5e6 * (times - (out + hypot(x - 1e-3, depths)) / 1500);
    data = single(exp(-lags.^2 / 2 + 2i * pi * (lags - mixer * times)));
    items = {'data/real', real(data), 3 + (frames > 1); 'data/imag', imag(data) * (mixer > 0), 3 + (frames > 1)
             'angles', angles, 1; 'probe_geometry', [x; 0 * x; 0 * x]', 2; 'initial_time', 13e-6, 1
             'sampling_frequency', 20e6, 1; 'modulation_frequency', mixer, 1; 'sound_speed', 1500, 1; 'PRF', rate, 1};
    items(:, 1) = strcat('US/US_DATASET0000/', items(:, 1));
end

function testPicmus(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    support.writeHdf5(testCase, {'rf.hdf5', picmus(0, 1, 1e9); 'iq.hdf5', picmus(5e6, 4, 9000)
                                 'default.hdf5', picmus(5e6, 4, 100)});
    [x, z] = deal((0:0.05:2) * 1e-3, (11:0.025:13) * 1e-3);
    for trial = {'rf.hdf5', 'TUI:assumed', true; 'iq.hdf5', '', false}'
        [id, message, r] = support.warned(@() tui.read(trial{1}));
        verifyEqual(testCase, {id, isreal(r.RfData)}, trial(2:3)', message);
        verifyEqual(testCase, r.Setup.CenterFrequency, 5e6, 'AbsTol', 0.02e6);
        imager = tui.Imager(r, x, z, 'Backend', 'cpu');
        spot = tui.measure(imager.reconstruct(r.RfData(:, :, :, 1)), x, z, 'Points', [1e-3, 12e-3]);
        verifyEqual(testCase, spot.Position, [1e-3, 12e-3], 'AbsTol', 0.02e-3);
    end
    imager.set('OutputType', 'velocity', 'ClutterFilter', 'none', 'MediumX', 1e-3, 'MediumZ', 12.03e-3);
    verifyEqual(testCase, double(imager.reconstruct(r.RfData)), 0.05, 'AbsTol', 0.002);
    verifyEqual(testCase, support.warned(@() tui.read('default.hdf5')), 'TUI:unknownTiming');
end

function testASoundFileIsReadWhateverElseItHolds(testCase)
    % It has a user's block, the newest layout, big-endian LZF, and links that lead nowhere.
    plain = tui.read(support.fixture('one_wave.uff'), 'Fc', 5e6);
    odd = tui.read(support.fixture('odd.uff'), 'Fc', 5e6);
    verifyEqual(testCase, {odd.Setup, single(odd.RfData)}, {plain.Setup, plain.RfData});
end

function testASoundFileIsToldItsRealCause(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    zea = support.asZea(support.shotsOf(support.script({{}}, 1)));
    stopped = zea;
    stopped{end, 2} = zeros(1, 32, 400, 1, 0);
    support.writeHdf5(testCase, {'plain.h5', {'data', ones(4, 3), 2; 'tracks', 1, 0; 'scan/fs', 1, 0}
                                 'nothing.h5', cell(0, 3); 'stopped.hdf5', stopped
                                 'image.uff', {'b@class', 'uff.beamformed_data', 0; 'b/data', 1, 1}
                                 'no_delays.hdf5', zea(cellfun('isempty', strfind(zea(:, 1), 't0_delays')), :)});
    cases = {'plain.h5', {'unknown layout', '/data [3 4]', '/scan/fs'}; 'nothing.h5', {'unknown layout', 'no arrays'}
             'image.uff', {'/b (uff.beamformed_data)'}; 'no_delays.hdf5', {'has no', 't0_delays'}
             'stopped.hdf5', {'no shots'}; support.fixture('zfp.uff'), {'compression', 'ZFP'}
             support.fixture('compound.uff'), {'not numeric'}};
    for row = cases'
        support.refuses(testCase, @() tui.read(row{1}), 'TUI:file', row{2}{:});
        verifyTrue(testCase, isempty(strfind(getfield(lasterror(), 'message'), 'damaged')), row{1}); %#ok<LERR,STREMP>
    end
end

function testADefaultThatStandsInForWhatAFileLacks(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    zea = support.asZea(support.shotsOf(support.script({{'Sampling', 'BS100BW'}}, 1)));
    cases = {'sound_speed', 'WaterSoundSpeed', 1480; 'initial_times', 'StartTime', 1e-6
             'demodulation_frequency', 'DemodulationFrequency', 6e6};
    without = @(name) zea(~strcmp(zea(:, 1), ['tracks/track_0/scan/', name]), :);
    support.writeHdf5(testCase, [cases(:, 1), cellfun(without, cases(:, 1), 'UniformOutput', false)
                                 {'lens', zea(~strcmp(zea(:, 1), 'probe/lens_sound_speed'), :)}]);
    verifyEqual(testCase, support.warned(@() tui.read('lens')), 'TUI:assumed');
    for row = cases'
        [id, message] = support.warned(@() tui.read(row{1}));
        verifyEqual(testCase, {id, support.warned(@() tui.read(row{:}))}, {'TUI:assumed', ''});
        verifySubstring(testCase, message, row{2});
    end
end
