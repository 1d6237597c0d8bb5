function tests = testCortex()
    % TESTCORTEX  What RemoveReverberation gains under full-wave temples, and that it spares what is real.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function h = head(testCase, name)
    % A head with its clutter. Images of it are complex.
    support.fullSize(testCase);
    h = support.recording(testCase, fullfile('heads', name));
    empty = support.recording(testCase, fullfile('heads', [name, '_head']));
    [h.tx_element, h.rf, h.echoes] = deal(1:96, single(h.rf), single(empty.echoes));
end

function h = changed(h, change)
    [h.rf, h.echoes] = deal(change(h.rf), change(h.echoes));
end

function s = sceneOf(h, varargin)
    s = support.with(support.lifelike([], h, varargin{:}), 'MediumX', (-46:46) * 0.25e-3, ...
                     'MediumZ', 10e-3 + (0:195) * 0.2e-3, 'OutputType', 'complex');
end

function [rise, result] = cleaned(h, varargin)
    % The dB by which the brain over the clutter rises 2 to 10 and 10 to 18 mm under the bone, and then the deep cyst's
    % contrast. Further arguments are the degrees of plane waves.
    s = sceneOf(h, varargin{:});
    removing = support.with(s, 'RemoveReverberation', true);
    [result.id, ~, result.after, result.info] = support.warned(@() support.call(removing));
    s = support.with(s, 'Surfaces', result.info.Surfaces);
    [result.before, h.rf] = deal(support.call(s), h.rf - h.echoes);
    brain = double(support.call(support.with(s, 'RfData', getfield(sceneOf(h, varargin{:}), 'RfData'))));

    [x, z] = meshgrid(s.MediumX, s.MediumZ);
    under = z - interp1(h.truth.surface_x, h.truth.inner_z, x);
    from = @(places) min(hypot(x - reshape(places(:, 1), 1, 1, []), z - reshape(places(:, 2), 1, 1, [])), [], 3);
    counts = abs(x) < 9e-3 & from(h.truth.wires) > 1.5e-3;
    radii = from(h.truth.cysts(3, :)) / h.truth.cysts(3, 3);
    zones = counts & cat(3, abs(under - 6e-3), abs(under - 14e-3)) < 4e-3;
    ring = counts & abs(radii - 1.45) < 0.25;
    contrast = @(image) 10 * log10(mean(abs(image(ring)).^2) / mean(abs(image(radii < 0.6)).^2));
    measure = @(image) [overClutter(image, brain, zones(:, :, 1)), overClutter(image, brain, zones(:, :, 2)), ...
                        contrast(image)];
    rise = measure(double(result.after)) - measure(double(result.before));
    result.scene = s;
end

function ratio = overClutter(image, brain, zone)
    share = abs(image(zone)' * brain(zone))^2 / norm(image(zone))^2 / norm(brain(zone))^2;
    ratio = 10 * log10(share / (1 - share));
end

function testThreeTemplesFromAFullMatrix(testCase)
    for row = {'temporal_a', [11.5, 13], [23.4, 15.2]
               'temporal_b', [15, 10], [24.3, 17.0]
               'temporal_c', [10, 10.5], [24.9, 16.4]}'
        h = head(testCase, row{1});
        [rise, result] = cleaned(h);
        support.record([row{1}, ': dB in both zones and the deep cyst'], rise);
        verifyLessThan(testCase, [row{2}, 8], rise);

        spots = @(image) support.spots(image, result.scene.MediumX, result.scene.MediumZ, h.truth.wires);
        [before, ~, was] = spots(result.before);
        [after, ~, peaks] = spots(result.after);
        verifyLessThan(testCase, [max(abs(20 * log10(peaks ./ was))), max(abs(after(:) - before(:)))], [0.4, 0.03e-3]);

        % The true depths, before and after, are those at which the clutter's image falls under the brain's.
        [~, ~, ~, plain] = support.warned(@() support.call(support.with(sceneOf(h), 'MediumX', 0)));
        both = [plain.Reverberation, result.info.Reverberation];
        verifyEqual(testCase, 1e3 * [both.Depth], row{3}, 'AbsTol', 3);
        verifyEqual(testCase, [isnan(both(1).Removed), both(2).Removed > 5], [true, true]);
    end
end

function testElevenWavesAndThirtyTwoElements(testCase)
    for name = {'temporal_a', 'temporal_b', 'temporal_c'}
        h = head(testCase, name{1});
        waves = cleaned(h, -15:3:15);
        h.tx_element = round(linspace(1, 96, 32));
        some = cleaned(changed(h, @(rf) rf(:, :, h.tx_element)));
        support.record([name{1}, ': dB from waves, and from elements'], [waves, some]);
        verifyLessThan(testCase, [6, 6, 8.5, 7], [waves(1:2), some(1:2)]);
    end
end

function testDeadElementsAnotherPulseAndAGainWithDepth(testCase)
    live = ones(1, 96, 'single');
    live([18, 45, 46, 71]) = 0;
    megahertz = [0:512, -511:-1]' / 102.4;
    pulse = exp(-(abs(megahertz) - 2.2).^2 / 0.72) ./ (1 + 2i * sign(megahertz) .* (abs(megahertz) - 2.2));
    start = @(rf) rf(1:704, :, :);
    gain = 10.^(min(max(((0:703)' - 100) / 300, 0), 1) * 24 / 20);
    for change = {@(rf) rf .* live .* reshape(live, 1, 1, []), @(rf) start(real(ifft(fft(rf, 1024) .* pulse))), ...
                  @(rf) rf .* gain}
        rise = cleaned(changed(head(testCase, 'temporal_a'), change{1}));
        support.record('dead elements, another pulse, a gain', rise);
        verifyLessThan(testCase, [10, 8.5, 7], rise);
    end
end

function testAClippedEchoSaysThatItSpoilsTheRemoval(testCase)
    h = head(testCase, 'temporal_c');
    s = support.with(sceneOf(h), 'RfData', max(min(h.rf, 3000), -3000), 'RemoveReverberation', true, 'MediumX', 0);
    for surfaces = {[], support.trueFaces(h)}
        [id, message] = support.warned(@() support.call(support.with(s, 'Surfaces', surfaces{1})));
        verifyEqual(testCase, id, 'TUI:clipped');
        verifySubstring(testCase, message, 'RemoveReverberation');
    end
end

function rf = flatReflector(h, depth, varargin)
    x = (-13:0.15:13)' * 1e-3;
    rf = tui.simulate(tui.probe('P4-1'), [x, depth + 0 * x], 'Fs', h.fs, 'StartTime', h.t0, 'NumberOfSamples', 704, ...
                      'WaterSoundSpeed', h.c_skin, 'BrainSoundSpeed', h.c_brain, 'BoneSoundSpeed', h.c_bone, ...
                      varargin{:});
end

function testAFlatReflectorInTheSkullsSecondEchoKeepsItsLevel(testCase)
    % This skull is nearly flat, and its second echo shows at 19.6 mm.
    h = head(testCase, 'temporal_c');
    s = support.with(sceneOf(h), 'Surfaces', support.trueFaces(h), 'MediumX', (-32:32) * 0.25e-3, ...
                     'MediumZ', (192:200) * 0.1e-3);
    rf = flatReflector(h, 19.6e-3, 'Surfaces', s.Setup.Surfaces, 'SkullEcho', [0, 0]);
    imaged = @(rf, removes) support.call(support.with(s, 'RfData', rf, 'RemoveReverberation', removes));
    [alone, without] = deal(imaged(rf, false), imaged(h.rf, true));
    for strength = [0.3, 3] * norm(imaged(h.echoes, false), 'fro') / norm(alone, 'fro')
        kept = norm(imaged(h.rf + strength * rf, true) - without, 'fro') / norm(strength * alone, 'fro');
        support.record('a flat reflector, dB', 20 * log10(kept));
        verifyLessThan(testCase, abs(20 * log10(kept)), 0.7);
    end
end

function testAFlatReflectorUnderAFlatSkullThatDoesNotRing(testCase)
    % The worst case: it has the shape and the time of a multiple, and only the absence of the others tells it from one.
    h = head(testCase, 'temporal_c');
    lens = h.lens_thickness * (h.c_skin / h.c_lens - 1);
    depth = 11e-3 + h.c_brain * ((8e-3 + lens) / h.c_skin - 3e-3 / h.c_bone);
    skull = {'SkullDepth', 8e-3, 'SkullThickness', 3e-3, 'SkullRadius', Inf};
    [bone, line] = deal(flatReflector(h, 1, skull{:}), flatReflector(h, depth, skull{:}, 'SkullEcho', [0, 0]));
    s = support.with(sceneOf(h), 'BoneSoundSpeed', h.c_bone, 'MediumZ', depth + (-4:4) * 0.1e-3);
    s.RfData = bone + 0.05 * max(bone(:)) / max(line(:)) * line;
    levels = arrayfun(@(removes) norm(support.call(support.with(s, 'RemoveReverberation', removes)), 'fro'), [1, 0]);
    support.record('under a flat skull, dB', 20 * log10(levels(1) / levels(2)));
    verifyLessThan(testCase, abs(20 * log10(levels(1) / levels(2))), 2);
end

function testTheTransmitsOwnPulseIsNoReflector(testCase)
    % Each element records what it fires, and its neighbours a part of that.
    h = head(testCase, 'temporal_a');
    time = h.t0 + (0:703)' / h.fs;
    pulse = 3e4 * exp(-time.^2 / 2 / 0.3e-6^2) .* sin(2 * pi * h.fc * time);
    crosstalk = pulse .* reshape(0.5.^abs((1:96) - (1:96)'), 1, 96, 96);
    rise = cleaned(changed(h, @(rf) rf + crosstalk));
    support.record('with crosstalk', rise);
    verifyLessThan(testCase, [10, 12, 8], rise);
end
