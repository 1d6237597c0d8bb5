function tests = testActivation()
    % TESTACTIVATION  tui.activation keeps to its nominal rate, and finds the active vessel in a head that slides.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function power = hiss(dims, seed, numerator, denominator)
    % Images about 1, whose noise is correlated over time.
    power = filter(numerator, denominator, support.noise(dims + [0, 0, 50], seed) / 1e5, [], 3);
    power = 1 + power(:, :, 51:end);
end

function testWithNoStimulusTheRateIsNominal(testCase)
    for trial = {1, 1; 1, [1, -0.4]; 1, [1, -0.8]; [1, -0.5], [1, -0.85]; [1, 1, 1], 1}'
        for blocks = [60, 200]
            z = tui.activation(hiss([100, 200, blocks], blocks, trial{:}), mod(0:blocks - 1, 20) >= 10, 1);
            rate = mean(z(:) > 3.1) / (erfc(3.1 / sqrt(2)) / 2);
            support.record(sprintf('%s over %s, %d images: times the nominal rate, and the deviation of z', ...
                                   mat2str(trial{1}), mat2str(trial{2}), blocks), [rate, std(z(:))]);
            verifyLessThan(testCase, [rate, abs(std(z(:)) - 1)], [3, 0.2]);
        end
    end
end

function testInWhiteNoiseItIsLeastSquares(testCase)
    stimuli = [mod(0:199, 40) >= 20; mod(0:199, 28) >= 14]';
    power = hiss([30, 40, 200], 3, 1, 1) + 0.004 * (1:30)' / 30 .* reshape(stimuli(:, 2), 1, 1, []);
    [z, fit] = tui.activation(power, stimuli, 1, 'Response', 1);
    verifyEqual(testCase, {size(z), fit.Design(:, 1:2)}, {[30, 40, 2], double(stimuli)});
    [design, courses] = deal(fit.Design, reshape(power, [], 200)');
    slopes = design \ courses;
    spread = sqrt(sum((courses - design * slopes).^2) / fit.DegreesOfFreedom .* diag(inv(design' * design)));
    t = slopes(1:2, :) ./ spread(1:2, :);
    verifyEqual(testCase, fit.DegreesOfFreedom, 200 - size(design, 2));
    verifyLessThan(testCase, support.misfit(z, reshape(t', size(z))), 0.06);
    verifyEqual(testCase, double(mean(fit.Change(30, :, 2))), 0.004, 'AbsTol', 0.0006);
end

function testVolumesAndDeadPixels(testCase)
    [power, stimulus] = deal(hiss([6, 20, 80], 4, 1, 1), mod(0:79, 20) >= 10);
    [power(1, 1, :), power(2, 1, 7)] = deal(3, 0);
    z = tui.activation(power, stimulus, 1);
    verifyEqual(testCase, double(z(1:2, 1)), [0; 0]);
    verifyEqual(testCase, tui.activation(reshape(power, 6, 4, 5, 80), stimulus, 1), reshape(z, 6, 4, 5));
    verifyLessThan(testCase, support.misfit(tui.activation(single(1e12 * power), stimulus, 1), z), 1e-3);
end

function testWhatIsRefusedOrWarnedOf(testCase)
    [power, stimulus] = deal(hiss([4, 5, 60], 5, 1, 1), mod(0:59, 20) >= 10);
    refuse = @(inputs, varargin) support.refuses(testCase, @() tui.activation(inputs{:}), varargin{:});
    refuse({power, stimulus}, 'TUI:nrhs');
    refuse({power, stimulus(1:59), 1}, 'TUI:size', 'stimulus');
    refuse({power, 0 * stimulus, 1}, 'TUI:value', 'stimulus');
    refuse({power, stimulus, 0}, 'TUI:value', 'rate');
    refuse({NaN * power, stimulus, 1}, 'TUI:value', 'power');
    refuse({power, stimulus, 1, 'Motion', zeros(45, 3)}, 'TUI:size', 'Motion');
    motion = stimulus' * [1e-4, 0, 0] + support.noise([60, 3], 6) * 1e-9;
    verifyEqual(testCase, support.warned(@() tui.activation(power, stimulus, 1, 'Motion', motion, 'Response', 1)), ...
                'TUI:confounded');
end

function [active, silent] = passing(testCase, stimulus, motion)
    % The pixels of the active vessel that pass 3.1, and the share of the two silent ones' that do.
    seconds = (0:1000) / 50;
    answer = filter(seconds.^5 .* exp(-seconds) / 120 / 50, 1, repelem(stimulus, 50));
    vessels = struct('Path', {[-3, 10; -3.5, 18] * 1e-3, [0, 10; 0.5, 18] * 1e-3, [3, 10; 3.5, 18] * 1e-3}, ...
                     'Radius', 0.15e-3, 'Speed', {0.03, 0.035, -0.03}, ...
                     'Strength', {0.03, 0.03 * sqrt(1 + 0.3 * answer), 0.03});
    [iq, imager] = support.movingHead('Vessels', vessels, 'FrameRate', 50, 'Motion', motion, ...
                                      'TransmitDelays', zeros(1, 32));
    [x, z] = deal((-25:25) * 0.2e-3, (55:85)' * 0.2e-3);
    imager.set('MediumX', x, 'MediumZ', z, 'OutputType', 'power', 'EnsembleLength', 50);
    [id, message, power, info] = support.warned(@() imager.reconstruct(iq));
    verifyEqual(testCase, id, '', message);
    passes = tui.activation(power, stimulus, 1, 'Motion', info.Motion) > 3.1;
    near = @(k) abs(x - interp1(vessels(k).Path(:, 2), vessels(k).Path(:, 1), z)) < 0.6e-3;
    [active, silent] = deal(nnz(passes(near(2))), mean(passes(near(1) | near(3))));
end

function testASlideInStepWithTheTask(testCase)
    support.fullSize(testCase);
    stimulus = mod(0:59, 20) >= 10;
    [active, silent] = arrayfun(@(slide) passing(testCase, stimulus, repelem(stimulus', 50) * [slide, 0, 0]), ...
                                [0, 0.2e-3]);
    support.record('still and with a slide: active pixels, and the share of silent ones', [active, silent]);
    verifyLessThan(testCase, [silent, 0.85 * active(1), 100], [0.01, 0.01, active([2, 1])]);
end
