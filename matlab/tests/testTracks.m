function tests = testTracks()
    % TESTTRACKS  With its defaults, TUI.TRACK follows slow and fast vessels in one recording.
    tests = functiontests(localfunctions());
end

function vessel = vesselOf(speed, span, bubbles, centre, varargin)
    % An arc of SPAN mm about CENTRE, with so many BUBBLES in it at a time.
    vessel = struct('Speed', speed, 'Span', span * 1e-3, 'Bubbles', bubbles, 'Centre', centre * 1e-3, ...
                    'Radius', 1e3, 'Turn', 0, 'Pulse', 0, 'Jitter', 10e-6);
    for k = 1:2:numel(varargin)
        vessel.(varargin{k}) = varargin{k + 1};
    end
end

function [found, truth] = recording(vessels, rate, count, lost, strays)
    % The share LOST of the bubbles is missed, and each frame has so many STRAYS. Places are [x y z].
    rows = {};
    for number = 1:numel(vessels)
        v = vessels(number);
        life = v.Span / v.Speed * rate;
        starts = support.uniform([1, ceil(v.Bubbles * (count / life + 1))], number) * (count + life) - life;
        for start = starts
            [frames, beat, seed] = deal((1:count)', 2 * pi * 3 / rate, 100 + 3 * numel(rows));
            along = v.Speed / rate * (frames - start + v.Pulse / beat * (sin(beat * frames) - sin(beat * start)));
            frames = frames(along > 0 & along < v.Span);
            frames = frames(support.uniform([numel(frames), 1], seed) > lost);
            angles = (along(frames) - v.Span / 2) / v.Radius;
            inSpace = @(points) [real(points), 0.3 * real(points), imag(points)];
            places = inSpace(exp(1i * v.Turn) * 1i * v.Radius * (1 - exp(1i * angles))) + v.Centre + ...
                     1e-7 * support.noise([1, 3], seed + 1) + ...
                     v.Jitter * support.noise([numel(frames), 3], seed + 2) / 1e3;
            velocities = inSpace(exp(1i * (v.Turn + angles))) .* v.Speed .* (1 + v.Pulse * cos(beat * frames));
            rows{end + 1} = [places, frames, velocities, repmat([number, seed], numel(frames), 1)]; %#ok<AGROW>
        end
    end
    places = (support.uniform([strays * count, 3], 50) - 0.5) .* [30e-3, 8e-3, 30e-3] + [0, 0, 30e-3];
    rows = [vertcat(rows{:}); places, mod((1:strays * count)', count) + 1, zeros(strays * count, 5)];
    found = struct('Position', rows(:, 1:3), 'Frame', rows(:, 4));
    truth = struct('Velocity', rows(:, 5:7), 'Vessel', rows(:, 8), 'Bubble', rows(:, 9));
end

function verifyTracked(testCase, found, truth, rate, axes)
    % In each vessel: the share that is in no track, the share of links between two bubbles, and the usual error.
    tracks = tui.track(struct('Position', found.Position(:, axes), 'Frame', found.Frame), rate);
    [index, velocities] = deal(vertcat(tracks.Index), vertcat(tracks.Velocity));
    swaps = cell2mat(arrayfun(@(track) [0; diff(truth.Bubble(track.Index)) ~= 0], tracks, 'UniformOutput', false));
    expected = truth.Velocity(index, axes);
    errors = sqrt(sum((velocities - expected).^2, 2) ./ sum(expected.^2, 2));
    for number = 1:max(truth.Vessel)
        own = truth.Vessel(index) == number;
        figures = [1 - nnz(own) / nnz(truth.Vessel == number), mean(swaps(own)), median(errors(own))];
        support.record(sprintf('vessel %d in %d dimensions: lost, swapped, error', number, numel(axes)), figures);
        verifyLessThan(testCase, figures, [0.15, 0.03, 0.15]);
    end
    verifyLessThan(testCase, nnz(truth.Vessel(index) == 0), 0.01 * nnz(truth.Vessel == 0));
end

function testSlowAndFastVesselsAreTrackedTogether(testCase)
    % The fastest crosses the others, and the next is curved and pulses. The last is placed far less well.
    vessels = [vesselOf(0.002, 10, 12, [0, 0, 24]), vesselOf(0.02, 20, 16, [0, 0, 26]), ...
               vesselOf(0.1, 20, 6, [0, 0, 28]), vesselOf(1, 30, 2, [3, 0, 30], 'Turn', 1.2), ...
               vesselOf(0.5, 20, 2, [0, 0, 33], 'Radius', 8e-3, 'Pulse', 0.5), ...
               vesselOf(0.02, 10, 2, [0, 0, 20], 'Jitter', 40e-6)];
    [found, truth] = recording(vessels, 500, 250, 0.08, 10);
    verifyTracked(testCase, found, truth, 500, [1, 3]);
    verifyTracked(testCase, found, truth, 500, 1:3);
end

function testBubblesThatOutrunTheirSpacing(testCase)
    % Each moves 1.6 mm in a frame, and the next is 1.2 mm behind it.
    [found, truth] = recording([vesselOf(0.8, 30, 25, [0, 0, 30]), vesselOf(0.01, 20, 20, [0, 0, 25])], 500, 100, 0, 3);
    verifyTracked(testCase, found, truth, 500, [1, 3]);
end

function testAFastBubbleNeedsFewerFramesThanASlowOne(testCase)
    frames = (1:6)';
    found = struct('Position', [frames * 2e-3, 0.02 + 0 * frames; frames * 2e-5, 0.04 + 0 * frames], ...
                   'Frame', [frames; frames]);
    tracks = tui.track(found, 500);
    verifyEqual(testCase, vertcat(tracks.Velocity), repmat([1, 0], 6, 1), 'AbsTol', 1e-9);
    verifyEqual(testCase, numel(tui.track(found, 500, 'MinLength', 6)), 2);
    [id, ~, tracks] = support.warned(@() tui.track(found, 500, 'MinLength', 8));
    verifyEqual(testCase, {id, numel(tracks)}, {'TUI:fewTracks', 0});
    pair = tui.track(struct('Position', found.Position(1:2, :), 'Frame', 1:2), 500, 'MinLength', 2);
    verifyEqual(testCase, vertcat(pair.Velocity), [1, 0; 1, 0], 'AbsTol', 1e-9);
end

function testSmoothingDoesNotCutABend(testCase)
    % The first goes round a whole circle, so its ends say nothing of its speed.
    for angles = {(0:62)' / 10, (0:11)' / 5}
        circle = 5e-3 * [cos(angles{1}), sin(angles{1})] + [0, 0.03];
        places = circle + 5e-9 * support.noise(size(circle), 1);
        track = tui.track(struct('Position', places, 'Frame', 1:numel(angles{1})), 500);
        velocities = 2.5 * angles{1}(2) * [-sin(angles{1}), cos(angles{1})];
        verifyEqual(testCase, track.Position, circle, 'AbsTol', 2.5e-5);
        verifyEqual(testCase, track.Velocity, velocities, 'AbsTol', 0.08 * norm(velocities(1, :)));
    end
end

function testChanceMakesNoTracks(testCase)
    for scene = [3, 5e-3; 60, 30e-3; 20, 4e-3]'
        found = struct('Position', scene(2) * support.uniform([6000, 2], 4), 'Frame', ceil((1:6000) / scene(1)));
        [id, ~, tracks] = support.warned(@() tui.track(found, 500));
        verifyEqual(testCase, id, 'TUI:fewTracks');
        verifyLessThan(testCase, numel(tracks), 2);
    end
end
