function tests = testSurfaces()
    % TESTSURFACES  Finding the bone, and imaging through it.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function checkSkull(testCase, name, data)
    s = support.head(data);
    [id, ~, image, info] = support.warned(@() support.call(s));
    verifyEqual(testCase, {id, info.Surfaces.Found}, {'', [true, true]});
    [positions, widths] = support.spots(image, s.MediumX, s.MediumZ, data.truth.wires);
    measured = [support.surfaceErrors(info.Surfaces, data.truth), ...
                max(sqrt(sum((positions - data.truth.wires).^2, 2))), max(widths)];
    support.record([name, ': outer, inner, wire, width, mm'], 1e3 * measured);
    verifyLessThan(testCase, measured, [0.05, 0.05, 0.1, 1.1] * 1e-3, name);
end

function testTheFullWaveSkull(testCase)
    support.fullSize(testCase);
    data = support.recording(testCase, 'skull_curved');
    checkSkull(testCase, 'skull_curved', data);
    data.tx_element = round(linspace(1, 96, 32));
    data.rf = data.rf(:, :, data.tx_element);
    checkSkull(testCase, 'skull_curved, 32 transmits', data);
end

function testOtherSkullsWithSparseTransmits(testCase)
    % Depth, tilt, thickness and ripple.
    support.fullSize(testCase);
    skulls = [6 0 2 0; 5 10 2 0.2; 8 -6 3.5 0.25; 4.5 5 5 0.3; 4 0 5.5 0.2; 6 10 8 0; 5 -10 8 0.2; 6 -10 5 0.25];
    for k = 1:size(skulls, 1)
        shape = num2cell(skulls(k, :));
        checkSkull(testCase, mat2str(skulls(k, :)), support.skull(shape{:}, 32));
    end
end

function testNoBone(testCase)
    support.fullSize(testCase);
    data = support.recording(testCase, 'no_bone');
    s = support.head(data);
    [id, message, image, info] = support.warned(@() support.call(s));
    verifyEqual(testCase, {id, info.Surfaces.Found}, {'TUI:surfaceNotFound', [false, false]});
    verifySubstring(testCase, message, 'outer surface');
    verifyTrue(testCase, all(isnan(info.Surfaces.Z(:))));
    verifyLessThan(testCase, info.Surfaces.Confidence, 0.5);
    errors = sqrt(sum((support.spots(image, s.MediumX, s.MediumZ, data.truth.wires) - data.truth.wires).^2, 2));
    support.record('no_bone: wire, mm', 1e3 * max(errors));
    verifyLessThan(testCase, errors, 0.1e-3);
    boneless = support.without(support.with(s, 'NumberOfSurfaces', 0), 'BoneSoundSpeed', 'BrainSoundSpeed');
    verifyEqual(testCase, support.call(boneless), image);
end

function testARowOfWiresIsNoSurface(testCase)
    support.fullSize(testCase);
    data = support.recording(testCase, 'no_bone');
    medium = struct('surfaces', {{@(x) 1.3e-3 + 0 * x}}, 'speeds', [970, 1540], 'water', 2);
    times = oracle.rays(medium, data.element_x, data.element_z, (-10:4:10) * 1e-3, 10e-3 * ones(1, 6), 0.1e-3);
    [data.t0, data.rf] = deal(0, support.echoes(times(:, data.tx_element), times, ones(6, 16), ones(6, 96), 500));
    [id, ~, ~, info] = support.warned(@() support.call(support.with(support.head(data), 'MediumX', 0)));
    verifyEqual(testCase, {id, info.Surfaces.Found}, {'TUI:surfaceNotFound', [false, false]});
end

function testANarrowArrayTellsBoneFromNoise(testCase)
    support.fullSize(testCase);
    data = support.recording(testCase, 'skull_curved');
    for count = [8, 16]
        used = 40 + (1:count);
        s = support.with(support.head(data), 'MediumX', 0, 'MediumZ', 20e-3, 'TransmitElement', 1:count, ...
                         'ElementX', data.element_x(used), 'ElementZ', data.element_z(used), ...
                         'RfData', data.rf(:, used, used));
        [~, info] = support.call(s);
        verifyEqual(testCase, info.Surfaces.Found, [true, true]);
        s.RfData = int16(support.noise([400, count, count, 200], count));
        [~, ~, ~, info] = support.warned(@() support.call(s));
        found = vertcat(info.Surfaces.Found);
        support.record(sprintf('%d elements: frames of noise with a surface, of 200', count), sum(found(:, 1)));
        verifyLessThan(testCase, mean(found(:, 1)), 0.02);
    end
end

function testItWarnsWheneverASurfaceGoesMissing(testCase)
    s = support.anyHead(testCase);
    s.MediumX = 0;
    noise = int16(support.noise(size(s.RfData), 2));
    support.call(s);
    frames = {noise, noise, s.RfData, cat(4, s.RfData, noise)};
    [ids, messages] = cellfun(@(rf) support.warned(@() support.frame(rf)), frames, 'UniformOutput', false);
    verifyEqual(testCase, ids, {'TUI:surfaceNotFound', '', '', 'TUI:surfaceNotFound'});
    verifySubstring(testCase, messages{4}, 'frame 2');
end

function testWithNoInnerSurface(testCase)
    support.fullSize(testCase);
    s = support.with(support.head(support.skull(6, 3, Inf, 0, 32)), 'MediumX', (-8:8) * 0.2e-3);
    [id, message, without, info] = support.warned(@() support.call(s));
    verifyEqual(testCase, {id, info.Surfaces.Found}, {'TUI:surfaceNotFound', [true, false]});
    verifySubstring(testCase, message, 'inner surface');
    [x, outer] = deal(info.Surfaces.X, info.Surfaces.Z(:, 1));
    % A bone that is silent inside is given a usual thickness, and is not left out.
    verifyEqual(testCase, info.Surfaces.Z(:, 2) - outer, 2.4 * 3200 / 2.5e6 + 0 * x, 'AbsTol', 1e-9);
    verifyEqual(testCase, support.call(support.with(s, 'Surfaces', info.Surfaces)), without);

    [~, ~, assumed] = support.warned(@() support.call(support.with(s, 'BoneThickness', 4e-3)));
    plate = support.with(s, 'Surfaces', struct('X', x, 'Z', outer + [0, 4e-3]));
    verifyLessThan(testCase, support.misfit(assumed, support.call(plate)), 1e-3);
end

function testTheEdgeWavesOfAShortArrayAreNoPores(testCase)
    probe = tui.probe(0.3e-3, 32, 2.5e6);
    [iq, Setup] = tui.simulate(probe, [0, 18e-3], 'SkullDepth', 3e-3, 'TransmitDelays', zeros(1, 32), 'Fs', 4e6, ...
                               'DemodulationFrequency', 2.5e6);
    imager = tui.Imager(probe, 0, 10e-3, Setup, 'Backend', support.backend());
    [id, message, ~, info] = support.warned(@() imager.reconstruct(iq));
    verifyEqual(testCase, id, '', message);
    verifyEqual(testCase, median(info.Surfaces.Z), [3e-3, 7e-3], 'AbsTol', 0.1e-3);
end

function testTheSearchKeepsToItsRanges(testCase)
    support.fullSize(testCase);
    s = support.with(support.head(support.recording(testCase, 'skull_curved')), 'MediumX', 0, 'MediumZ', (1:20) * 1e-3);
    cases = {'OuterDepthRange', [2.5e-3, 5e-3], [false, false]; 'Perio_ZEnd', 5, [false, false]
             'BoneThicknessRange', [1.3e-3, 2.8e-3], [true, false]; 'Endo_ZEnd', 9, [true, false]
             'Perio_ZEnd', 9, [true, true]; 'Endo_ZEnd', 14, [true, true]};
    for k = 1:size(cases, 1)
        [~, ~, ~, info] = support.warned(@() support.call(support.with(s, cases{k, 1:2})));
        verifyEqual(testCase, info.Surfaces.Found, cases{k, 3}, cases{k, 1});
    end
end

function testTheSearchDoesNotDependOnTheImage(testCase)
    support.fullSize(testCase);
    s = support.head(support.recording(testCase, 'skull_curved'));
    [whole, info] = support.call(s);
    [columns, rows] = deal(95:7:130, 11:5:60);
    zoomed = support.with(s, 'MediumX', s.MediumX(columns), 'MediumZ', s.MediumZ(rows));
    [part, partInfo] = support.call(zoomed);
    verifyEqual(testCase, partInfo.Surfaces, info.Surfaces);
    verifyEqual(testCase, part, whole(rows, columns), 'AbsTol', 1e-4 * max(part(:)));
    [id, ~, ~, blindInfo] = support.warned(@() support.call(support.with(zoomed, 'Dir', zeros(6, 10, 96))));
    verifyEqual(testCase, {id, blindInfo.Surfaces}, {'TUI:outsideRecord', info.Surfaces});
end

function testAParabola(testCase)
    support.fullSize(testCase);
    data = support.recording(testCase, 'skull_curved');
    [~, info] = support.call(support.with(support.head(data), 'MediumX', 0, 'SurfaceModel', 'parabola'));
    verifyLessThan(testCase, abs(diff(info.Surfaces.Z, 3)), 1e-12);
    verifyLessThan(testCase, support.surfaceErrors(info.Surfaces, data.truth), 0.05e-3);
end

function testSuppliedSurfacesNeedNoUpload(testCase)
    s = support.with(support.anyHead(testCase), 'MediumX', (-8:8) * 0.2e-3);
    [found, info] = support.call(s);
    status = TUI_Main('status');
    [same, sameInfo] = support.call(support.with(s, 'Surfaces', info.Surfaces), 0);
    verifyEqual(testCase, {same, sameInfo.Surfaces, TUI_Main('status')}, {found, info.Surfaces, status});

    moved = info.Surfaces;
    moved.Z(:, 2) = moved.Z(:, 2) + 1e-3;
    [id, ~, both] = support.warned(@() support.frame(cat(4, s.RfData, s.RfData), struct('Surfaces', ...
                                                                                        [moved, info.Surfaces])));
    verifyEqual(testCase, {id, both(:, :, 2)}, {'', found});
    verifyLessThan(testCase, 0.3, support.misfit(both(:, :, 1), found));
    verifyEqual(testCase, support.frame(s.RfData), found);

    verifyEqual(testCase, support.call(support.with(s, 'Surfaces', moved)), both(:, :, 1));
    verifyEqual(testCase, support.frame(s.RfData), both(:, :, 1));
    verifyEqual(testCase, support.call(s, 0), found);
end

function testTheGpuFindsWhatTheCpuFinds(testCase)
    assumeTrue(testCase, strcmp(support.backend(), 'gpu'), 'there is no GPU to compare with');
    s = support.with(support.anyHead(testCase), 'OutputType', 'complex', ...
                     'MediumX', (-70:70) * 0.2e-3, 'MediumZ', (1:230) * 0.2e-3);
    % The deep range makes a search image too large for shared memory.
    for range = {[], [2.5e-3, 65e-3]}
        s.Setup.OuterDepthRange = range{1};
        [onGpu, gpuInfo] = support.call(s);
        [onCpu, cpuInfo] = support.call(support.with(s, 'Backend', 'cpu'));
        verifyEqual(testCase, gpuInfo.Surfaces.Z, cpuInfo.Surfaces.Z, 'AbsTol', 2e-6);
        support.record('skull_curved, GPU against CPU', support.misfit(onGpu, onCpu));
        verifyLessThan(testCase, support.misfit(onGpu, onCpu), 0.005);
    end
end

function testMeasuredCopperUnderWater(testCase)
    data = support.recording(testCase, 'water_copper_fmc');
    s = support.scene(1, 'ProcessingType', 2, 'SamplingFrequency', data.fs, 'CenterFrequency', data.fc, ...
                      'StartTime', data.t0, 'WaterSoundSpeed', data.c(1), 'BoneSoundSpeed', data.c(2), ...
                      'NumberOfSurfaces', 1, 'OuterDepthRange', [10e-3, 40e-3], 'AcceptanceAngle', pi / 2);
    s = support.with(s, 'RfData', data.rf, 'ElementX', data.element_x, 'ElementZ', data.element_z, ...
                     'MediumX', (-50:180) * 0.1e-3, 'MediumZ', (300:400) * 0.1e-3);
    [id, ~, image, info] = support.warned(@() support.call(s));
    verifyEqual(testCase, {id, info.Surfaces.Found}, {'TUI:clipped', true});
    verifyLessThan(testCase, abs(info.Surfaces.Z - 23.5e-3), 0.3e-3);
    holes = [-0.7, 33.1; 13.4, 36.9] * 1e-3;
    [positions, ~, peaks] = support.spots(image, s.MediumX, s.MediumZ, holes);
    verifyLessThan(testCase, abs(positions - holes), 0.3e-3);
    plain = double(support.call(support.oneSpeed(s)));
    gains = 20 * log10(peaks ./ interp2(s.MediumX, s.MediumZ, plain, positions(:, 1), positions(:, 2)));
    support.record('copper: surface, holes, mm; gains, dB', [1e3 * [mean(info.Surfaces.Z), positions(1, :), ...
                                                                    positions(2, :)], gains']);
    verifyLessThan(testCase, 15, gains);
end
