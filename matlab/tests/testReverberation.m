function tests = testReverberation()
    % TESTREVERBERATION  RemoveReverberation with the call's other features, on a small part of a full-wave head.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function s = small(testCase, count, samples)
    % The middle elements of cortex_a, down to 23 mm. Their count fills no whole block of a kernel.
    if nargin < 2
        [count, samples] = deal(22, 320);
    end
    data = support.recording(testCase, 'cortex_a');
    own = 48 - count / 2 + (1:count);
    s = support.with(support.lifelike(testCase, data), 'RfData', double(data.rf(1:samples, own, own)), ...
                     'ElementX', data.element_x(own), 'ElementZ', data.element_z(own), 'TransmitElement', [], ...
                     'MediumX', (-6:6) * 0.3e-3, 'MediumZ', (48:74) * 0.3e-3, 'OutputType', 'complex', ...
                     'Surfaces', support.trueFaces(data), 'RemoveReverberation', true);
end

function s = underWaves(s)
    delays = sind([-6; -3; 0; 3; 6]) * s.ElementX / 1585;
    delays = delays - min(delays, [], 2);
    s = support.with(s, 'RfData', support.compound(s.RfData, 10e6, delays), 'TransmitDelays', delays);
end

function image = plain(s)
    image = support.call(support.with(s, 'RemoveReverberation', false));
end

function testBothBackEndsRemoveTheSameAndGiveTheSameBitsAgain(testCase)
    % The three lengths have transforms of 256 and 512, and a last segment that is not whole.
    s = small(testCase);
    some = support.with(small(testCase, 20, 371), 'TransmitElement', 1:2:20);
    for own = {s, underWaves(s), support.with(some, 'RfData', some.RfData(:, :, 1:2:20))}
        [image, info] = support.call(own{1});
        verifyEqual(testCase, support.call(own{1}, 0), image);
        misfit = support.misfit(image, support.call(support.with(own{1}, 'Backend', 'cpu')));
        share = norm(image, 'fro') / norm(plain(own{1}), 'fro');
        support.record('against the CPU; what is left; dB removed', [misfit, share, info.Reverberation.Removed]);
        verifyLessThan(testCase, [misfit, share, 3], [0.01, 0.65, info.Reverberation.Removed]);
        verifyLessThan(testCase, 0, info.StageTimes.Reverberation);
    end
end

function testAWholeHeadAgreesWithTheCpu(testCase)
    support.fullSize(testCase);
    assumeTrue(testCase, strcmp(support.backend(), 'gpu'), 'the CPU is the reference');
    for waves = {{}, {-15:3:15}}
        s = support.with(support.lifelike(testCase, 'cortex_a', waves{1}{:}), 'MediumZ', (70:190) * 0.2e-3, ...
                         'OutputType', 'complex', 'RemoveReverberation', true);
        image = support.call(s);
        misfit = support.misfit(image, support.call(support.with(s, 'Backend', 'cpu')));
        support.record('a whole head against the CPU', misfit);
        verifyLessThan(testCase, misfit, 0.01);
        verifyEqual(testCase, support.call(s), image);
    end
end

function testKeptReceiversAndTransmitsAddUpToTheImage(testCase)
    s = small(testCase);
    image = support.call(s);
    for keep = {'receivers', 'transmits'}
        verifyLessThan(testCase, support.misfit(sum(support.call(support.with(s, 'Keep', keep{1})), 3), image), 0.05);
    end
end

function testTheScaleAndTheFormOfTheDataDoNotMatter(testCase)
    for s = {small(testCase), underWaves(small(testCase))}
        [image, rf] = deal(support.call(s{1}), s{1}.RfData);
        for scale = [2^-70, 2^70]
            verifyEqual(testCase, support.call(support.with(s{1}, 'RfData', rf * scale)) / scale, image);
        end
        iq = support.with(s{1}, 'RfData', support.toIq(s{1}, 2e6), 'DemodulationFrequency', 2e6);
        verifyLessThan(testCase, support.misfit(support.call(iq), image), 0.02);
        signs = (-1).^(1:size(rf, 3));
        flipped = support.with(s{1}, 'RfData', rf .* reshape(signs, 1, 1, []) / 2, 'TransmitGain', 2 * signs);
        verifyLessThan(testCase, support.misfit(support.call(flipped), image), 0.01);
    end
end

function testElementsInAnyOrderAndRecordsThatStartApart(testCase)
    s = small(testCase);
    order = mod(7 * (1:22), 22) + 1;
    shuffled = support.with(s, 'RfData', s.RfData(:, order, order), 'ElementX', s.ElementX(order));
    verifyLessThan(testCase, support.misfit(support.call(shuffled), support.call(s)), 0.01);

    s = underWaves(s);
    late = support.with(s, 'RfData', support.toIq(s, 2.2e6), 'DemodulationFrequency', 2.2e6);
    late.RfData(:, :, 2:2:end) = circshift(late.RfData(:, :, 2:2:end), -7);
    late.Setup.StartTime = s.Setup.StartTime + [0, 7, 0, 7, 0] / 10e6;
    verifyLessThan(testCase, support.misfit(support.call(late), support.call(s)), 0.1);
end

function testEachFrameIsCleanedAlone(testCase)
    s = underWaves(small(testCase));
    other = support.with(s, 'RfData', s.RfData(:, end:-1:1, end:-1:1));
    frames = support.with(s, 'RfData', cat(4, s.RfData, other.RfData, 0 * s.RfData));
    [id, ~, images] = support.warned(@() support.call(frames));
    verifyEqual(testCase, {id, images}, ...
                {'TUI:droppedFrame', cat(3, support.call(s), support.call(other), zeros(27, 13, 'single'))});
end

function testCleaningLeaksNoClutterIntoFlow(testCase)
    % Noise stands for the blood. What is predicted from it adds a little, but the fit to each frame must not
    % stir up the clutter, which would count the more the weaker the blood is.
    s = support.with(underWaves(small(testCase)), 'OutputType', 'power');
    for level = [1 / 100, 1 / 1000]
        own = support.with(s, 'RfData', s.RfData + level * support.noise([size(s.RfData), 4], 1));
        [power, info] = support.call(own);
        verifyLessThan(testCase, max(abs(info.Motion)), 1e-6 * [1, 1, 100]);
        ratio = mean(power(:)) / mean(reshape(plain(own), [], 1));
        support.record('the power of flow, cleaned over not', ratio);
        verifyEqual(testCase, double(ratio), 1, 'AbsTol', 0.25);
    end
end

function testNothingIsInventedInNoiseOrWithNoSkull(testCase)
    s = small(testCase);
    noise = support.with(s, 'RfData', support.noise(size(s.RfData), 2));
    [image, info] = support.call(noise);
    verifyEqual(testCase, {image, info.Reverberation.Removed}, {plain(noise), 0});

    s = support.with(support.lifelike(testCase, 'no_bone'), 'MediumX', 0, 'OutputType', 'complex', 'Refine', false);
    [~, ~, before] = support.warned(@() support.call(s));
    [id, ~, image, info] = support.warned(@() support.call(support.with(s, 'RemoveReverberation', true)));
    verifyEqual(testCase, {id, image, info.Reverberation.Removed}, {'TUI:surfaceNotFound', before, 0});
end

function testAHeadThatDoesNotRingIsLeftAsItIs(testCase)
    % A long pulse, or a face that is given too deep, lets the skull's echo into the scalp. That predicts a copy
    % of the brain.
    probe = tui.probe(0.3e-3, 24, 2.5e6);
    places = support.uniform([300, 2], 3) .* [8e-3, 12e-3] + [-4e-3, 9e-3];
    for row = {0.7, 0; 0.15, 0; 0.25, 1e-3; 0.7, 1.5e-3}'
        [rf, Setup, faces] = tui.simulate(probe, [places, support.noise([300, 1], 4) / 2e4], 'SkullDepth', 5e-3, ...
                                          'SkullThickness', 3e-3, 'PulseBandwidth', row{1});
        faces.Z = faces.Z + row{2};
        imager = tui.Imager(probe, (-6:6) * 0.3e-3, (34:66) * 0.3e-3, Setup, 'Surfaces', faces, ...
                            'OutputType', 'complex', 'Backend', support.backend());
        [~, ~, before] = support.warned(@() imager.reconstruct(rf));
        imager.set('RemoveReverberation', true);
        [~, ~, after] = support.warned(@() imager.reconstruct(rf));
        support.record('a head that does not ring', support.misfit(after, before));
        verifyLessThan(testCase, support.misfit(after, before), 0.1);
    end
end

function testAVolumeLosesTheSkullsSecondEcho(testCase)
    % The array's face sends the skull's echo out again, which at each frequency is the full matrix times itself.
    support.fullSize(testCase);
    probe = tui.probe(0.3e-3, [12, 12], 2.5e6);
    [rf, Setup, faces] = tui.simulate(probe, [0, 0, 14e-3, 0.1], 'SkullDepth', 4e-3, 'SkullThickness', 2.5e-3, ...
                                      'SkullTilt', [0.02, -0.03], 'NumberOfSamples', 220, 'StartTime', 0);
    spectra = permute(fft(rf, 512), [2, 3, 1]);
    for k = 1:512
        spectra(:, :, k) = spectra(:, :, k)^2;
    end
    second = real(ifft(permute(spectra, [3, 1, 2])));
    second = second(1:220, :, :) * (0.2 * max(rf(:)) / max(second(:)));
    [a, b] = ndgrid([-0.12, 0, 0.12]);
    delays = tui.planeWaves(probe, [a(:), b(:)]);
    [rf, second] = deal(support.compound(rf, Setup.SamplingFrequency, delays), ...
                        support.compound(second, Setup.SamplingFrequency, delays));
    imager = tui.Imager(probe, (-2:2) * 0.3e-3, (42:75) * 0.2e-3, Setup, 'MediumY', (-2:2) * 0.3e-3, ...
                        'Surfaces', faces, 'TransmitDelays', delays, 'OutputType', 'complex', ...
                        'Backend', support.backend());
    [~, ~, ringing] = support.warned(@() imager.reconstruct(rf + second));
    wanted = imager.reconstruct(rf);
    imager.set('RemoveReverberation', true);
    [~, ~, cleaned] = support.warned(@() imager.reconstruct(rf + second));
    gain = 20 * log10(support.misfit(ringing, wanted) / support.misfit(cleaned, wanted));
    support.record('a volume, dB', gain);
    verifyLessThan(testCase, 6, gain);
    imager.set('Backend', 'cpu');
    [~, ~, onCpu] = support.warned(@() imager.reconstruct(rf + second));
    verifyLessThan(testCase, support.misfit(cleaned, onCpu), 0.01);
end

function testARecordThatEndsInTheScalpIsLeftAsItIs(testCase)
    for samples = [2, 9, 90]
        s = support.with(small(testCase, 4, samples), 'MediumZ', (0:20) * 0.3e-3);
        [~, ~, before] = support.warned(@() plain(s));
        [~, ~, image, info] = support.warned(@() support.call(s));
        verifyEqual(testCase, {image, info.Reverberation.Removed}, {before, 0});
    end
end

function testCheckReportsTheDepthOfTheImageAsItIsMade(testCase)
    support.fullSize(testCase);
    s = support.with(support.lifelike(testCase, 'cortex_a'), 'MediumX', 0);
    depths = zeros(1, 2);
    for removes = [false, true]
        imager = support.imager(s, 'RemoveReverberation', removes);
        report = imager.check(s.RfData);
        [~, info] = imager.reconstruct(s.RfData);
        verifyEqual(testCase, [report.ReverberationDepth, info.Surfaces.Reverberation], ...
                    [1, 1] * info.Reverberation.Depth);
        depths(1 + removes) = report.ReverberationDepth;
    end
    verifyEqual(testCase, depths, [23.5e-3, 16.5e-3], 'AbsTol', 1.5e-3);
    imager = support.imager(s, 'Surfaces', info.Surfaces);
    report = imager.check(s.RfData);
    verifyEqual(testCase, report.ReverberationDepth, depths(1));
end

function testWhatCannotBeCleanedIsRefusedByName(testCase)
    s = small(testCase);
    matrix = support.with(s, 'ElementY', mod(1:22, 2) * 1e-3, 'MediumY', 0, 'TransmitElement', 1:2);
    wide = support.with(s, 'ElementX', (1:1025) * 0.1e-3, 'ElementZ', zeros(1, 1025), 'TransmitElement', 1);
    for row = {support.with(matrix, 'RfData', s.RfData(:, :, 1:2)), 'TUI:value', 'matrix'
               support.with(s, 'RemoveReverberation', 2), 'TUI:value', 'expected'
               support.with(s, 'RfData', zeros(5700, 22, 22)), 'TUI:tooLarge', 'Shorten'
               support.with(wide, 'RfData', zeros(50, 1025)), 'TUI:tooLarge', 'elements'}'
        support.refuses(testCase, @() support.call(row{1}), row{2}, 'RemoveReverberation', row{3});
    end
    [id, message] = support.warned(@() support.call(support.with(s, 'NumberOfSurfaces', 0)));
    verifyEqual(testCase, id, 'TUI:unusedField');
    verifySubstring(testCase, message, 'RemoveReverberation');
end
