function tests = testBubbleNoise()
    % TESTBUBBLENOISE  TUI.LOCALIZE tells bubbles from noise, whatever was done to the frames.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function count = countOf(varargin)
    count = numel(getfield(tui.localize(varargin{:}), 'Frame'));
end

function [frames, axis, truth] = drifting(heights, count, step)
    % Spots 3 by 2.4 pixels wide, one of each height, which move STEP pixels a frame along rows 12 pixels apart.
    axis = (1:72) * 1e-4;
    [across, down] = ndgrid(8:12:56, 10:12:58);
    starts = [across(1:numel(heights))', down(1:numel(heights))'] + support.uniform([numel(heights), 2], 2);
    [frames, places] = deal(zeros(72, 72, count), cell(count, 1));
    for k = 1:count
        places{k} = (starts + [mod(step * k, 8), 0]) * 1e-4;
        spots = @(along, width) 2.^(-(2 * (axis - places{k}(:, along)) / width).^2);
        frames(:, :, k) = (heights(:) .* spots(2, 2.4e-4))' * spots(1, 3e-4);
    end
    truth = struct('Position', vertcat(places{:}), 'Frame', reshape(repmat(1:count, numel(heights), 1), [], 1));
end

function verifyFound(testCase, found, truth, pixels)
    % Every bubble is found within so many pixels, and nothing else.
    verifyEqual(testCase, found.Frame, truth.Frame);
    apart = @(axis) found.Position(:, axis) - truth.Position(:, axis)';
    misses = min(hypot(apart(1), apart(2)) + (found.Frame ~= truth.Frame'), [], 1);
    verifyLessThan(testCase, max(misses), pixels * 1e-4);
end

function testNoBeamformerMakesBubblesOfNoise(testCase)
    % The sector reaches past the beam's edges and the record's end, where the noise fades within a few pixels.
    [X, Z] = tui.sector((2:0.4:28) * 1e-3, (-45:1.5:45) * pi / 180);
    imager = tui.Imager(tui.probe(0.3e-3, 32, 2.5e6), X, Z, 'Fs', 10e6, 'TransmitDelays', zeros(1, 32), ...
                        'NumberOfSurfaces', 0, 'OutputType', 'filtered', 'Backend', support.backend());
    for beamformer = {'das', 'cf', 'dmas', 'mv'}
        imager.set('Beamformer', beamformer{1});
        counts = 0;
        for seed = 1:4
            frames = imager.reconstruct(support.noise([320, 32, 1, 24], seed));
            counts = counts + cellfun(@(frames) countOf(frames, X, Z), {frames, abs(frames).^2, frames(:, :, 1:4)});
        end
        support.record(sprintf('bubbles in the noise of ''%s'': as it is, squared, 4 frames', beamformer{1}), counts);
        % These are 390,000 pixels, in which chance may well make a few.
        verifyLessThan(testCase, counts, 8);
    end
end

function testNoiseThatWasZeroedClippedOrRoundedIsNoBubble(testCase)
    axis = (1:80) * 1e-4;
    for power = [1, 3]
        hiss = (abs(support.hiss([80, 80, 24], 5)) .* linspace(1, 2, 80)').^power;
        changed = {uint16(0.4 * hiss), uint16(4 * hiss), hiss .* reshape(mod(1:24, 3) > 0, 1, 1, [])};
        for level = [0.7, 2, 4].^power
            changed = [changed, {hiss .* (hiss > level), max(hiss, level), max(hiss - level, 0)}]; %#ok<AGROW>
        end
        verifyLessThan(testCase, cellfun(@(frames) countOf(frames, axis, axis), changed), 3);
    end
    volumes = abs(support.hiss([24, 24, 24, 8], 7));
    countIn = @(frames) countOf(frames, axis(1:24), axis(1:24), 'MediumY', axis(1:24));
    verifyEqual(testCase, cellfun(countIn, {volumes.^3, volumes .* (volumes > 2), uint8(volumes)}), [0, 0, 0]);
end

function testAStepInTheGainIsNoRowOfBubbles(testCase)
    axis = (1:80) * 1e-4;
    gain = 1 + 9 * ((1:80)' + 0.4 * (1:80) > 55);
    verifyLessThan(testCase, countOf(support.hiss([80, 80, 32], 9) .* gain, axis, axis), 3);
end

function testBubblesAreFoundWhateverWasDoneToTheNoise(testCase)
    % They stand still or drift, and are few or crowded.
    for scene = [4, 0.3; 25, 0.3; 25, 0]'
        [frames, axis, truth] = drifting(ones(scene(1), 1), 16, scene(2));
        noisy = abs(frames + 0.03 * support.hiss(size(frames), 11));
        changed = {frames, noisy.^2, noisy.^3, uint8(30 * noisy), max(noisy, 0.2), max(noisy - 0.2, 0)};
        for level = [0.02, 0.06, 0.25, 0.5]
            changed{end + 1} = noisy .* (noisy > level); %#ok<AGROW>
        end
        for k = 1:numel(changed)
            verifyFound(testCase, tui.localize(changed{k}, axis, axis), truth, 0.3);
        end
    end
    first = struct('Position', truth.Position(1:25, :), 'Frame', ones(25, 1));
    for level = [0.015, 0.03, 0.25]
        verifyFound(testCase, tui.localize(noisy(:, :, 1) .* (noisy(:, :, 1) > level), axis, axis), first, 0.3);
    end
end

function testStrongBubblesDoNotHideFaintOnes(testCase)
    % They are from 18 to 33 dB over the noise, and spread the magnitudes as widely as 'cf' does.
    [frames, axis, truth] = drifting(8 * 10.^(mod(7 * (1:25), 25) / 32), 16, 0.3);
    noisy = abs(frames + support.hiss(size(frames), 13));
    verifyFound(testCase, tui.localize(noisy, axis, axis), truth, 0.8);
    verifyFound(testCase, tui.localize(noisy .* (noisy > 4), axis, axis), truth, 0.8);
end

function testABubbleInAVolumeWhoseNoiseWasZeroed(testCase)
    [axis, place] = deal((1:20) * 1e-4, [10.3, 9.6, 11.2] * 1e-4);
    [Z, X, Y] = ndgrid(axis, axis, axis);
    spot = exp(-((X - place(1)).^2 + (Y - place(2)).^2) / 3e-4^2 - ((Z - place(3)) / 1.5e-4).^2);
    frames = abs(spot + 0.03 * support.hiss([size(X), 4], 15));
    found = tui.localize(frames .* (frames > 0.4), axis, axis, 'MediumY', axis);
    verifyEqual(testCase, found.Position, repmat(place, 4, 1), 'AbsTol', 1e-5);
end

function testAGivenThresholdCountsFromTheRms(testCase)
    [frames, axis] = drifting([1, 2], 16, 0.3);
    hiss = support.hiss(size(frames), 17);
    counts = @(frames, levels) arrayfun(@(level) countOf(frames, axis, axis, 'Threshold', level), levels);
    % The bubbles are 30 and 36 dB over the noise's rms. Squared, they are 57 and 69 dB over it.
    noisy = abs(frames + 10^(-30 / 20) * hiss);
    verifyEqual(testCase, [counts(noisy, [26, 32, 38]), counts(noisy.^2, [50, 61, 72])], [32, 16, 0, 32, 16, 0]);
    % With no noise left, the least value that was kept counts as 11.4 dB. They are 12 and 18 dB over it.
    verifyEqual(testCase, counts(noisy .* (noisy > 0.25), [0, 19, 25, 31]), [32, 32, 16, 0]);
end
