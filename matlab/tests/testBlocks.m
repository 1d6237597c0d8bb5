function tests = testBlocks()
    % TESTBLOCKS  Filtered frames, and long runs in blocks.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function [s, images] = ensemble(frames)
    % Tissue of three motions, the strongest 50 dB over the noise that stands for blood.
    s = support.layered(3, 'FrameRate', 1000, 'TransmitElement', 2, 'MediumX', (-4:4) * 0.213e-3);
    time = reshape(1:frames, 1, 1, 1, []) / frames;
    tissue = @(seed) support.noise([257, 3], seed);
    s.RfData = support.noise([257, 3, 1, frames], 2) + 300 * tissue(3) + 100 * tissue(4) .* time + ...
        30 * tissue(5) .* sin(5 * time);
    images = support.call(support.with(s, 'OutputType', 'complex'));
    s = support.with(s, 'OutputType', 'filtered', 'MotionCorrection', 'none');
end

function verifyClose(testCase, name, actual, expected)
    misfit = support.misfit(actual, expected);
    support.record([name, ', rms'], misfit);
    verifyLessThan(testCase, misfit, bound());
end

function share = bound()
    share = 1e-3 + 9e-3 * strcmp(support.backend(), 'gpu');
end

function testFilteredFramesAgainstPlainAlgebra(testCase)
    [s, images] = ensemble(43);
    for filter = {'none', []; 'polynomial', 2; 'svd', 0; 'svd', 3; 'svd', [3, 20]; 'svd', [0, 2]; 'svd', [9, 43]}'
        [frames, info] = support.call(support.with(s, 'ClutterFilter', filter{1}, 'ClutterOrder', filter{2}));
        [expected, ~, ~, values] = oracle.flow(images, filter{:});
        verifyEqual(testCase, class(frames), 'single');
        verifyClose(testCase, sprintf('filtered by %s %s', filter{1}, mat2str(filter{2})), frames, expected);
        verifyLessThan(testCase, support.misfit(info.BMode, mean(abs(images), 3)), 1e-5);
        verifyEqual(testCase, isfield(info, 'SingularValues'), strcmp(filter{1}, 'svd'));
        if ~isempty(values)
            verifyEqual(testCase, info.SingularValues ./ values, ones(size(values)), 'AbsTol', bound());
        end
    end
    ofOrder = @(order) support.call(support.with(s, 'ClutterFilter', 'svd', 'ClutterOrder', order));
    verifyEqual(testCase, ofOrder([3, Inf]), ofOrder(3));
    % 100 Hz is 8.6 half periods in 43 frames. That takes 11 vectors, of which 4 are polynomials.
    frames = support.call(support.with(s, 'ClutterFilter', 'highpass', 'ClutterCutoff', 100));
    verifyClose(testCase, 'filtered by highpass', frames, oracle.flow(images, 'highpass', 7));
end

function testALongBlockFindsOnlyItsFewVectors(testCase)
    [s, images] = ensemble(260);
    [frames, info] = support.call(support.with(s, 'ClutterFilter', 'svd', 'ClutterOrder', 3));
    [expected, ~, ~, values] = oracle.flow(images, 'svd', 3);
    verifyClose(testCase, 'filtered by svd 3 of 260', frames, expected);
    verifyEqual(testCase, info.SingularValues ./ values, ones(size(values)), 'AbsTol', bound());
end

function testTheCutoffIsInHertzBothWays(testCase)
    s = support.scene(2, 'OutputType', 'power', 'MediumX', 0, 'MediumZ', 5e-3);
    still = complex(support.noise([90, 2, 2], 1), support.noise([90, 2, 2], 2));
    turning = @(hertz) still .* exp(2i * pi * hertz / 2000 * reshape(1:100, 1, 1, 1, []));
    power = @(hertz, varargin) support.call(support.with(s, varargin{:}, 'RfData', turning(hertz)));
    gain = @(hertz) 10 * log10(power(hertz, 'ClutterFilter', 'highpass', 'ClutterCutoff', 150, ...
                                     'PulseRepetitionFrequency', 4000) / power(hertz, 'ClutterFilter', 'none'));
    gains = arrayfun(gain, [0, 70, -70, 150, -150, 230, -230, 1000]);
    verifyLessThan(testCase, [gains(1:3), abs(gains(4:5) + 3), abs(gains(6:8))], [-50, -50, -50, 2, 2, 0.5, 0.5, 0.1]);
end

function testEachBlockIsFilteredAlone(testCase)
    [s, images] = ensemble(47);
    s = support.with(s, 'ClutterFilter', 'svd', 'ClutterOrder', 3, 'EnsembleLength', 18);
    for plan = {[], [0, 18]; 7, 0:7:28; 25, [0, 25]}'
        [step, starts] = plan{:};
        t = support.with(s, 'EnsembleStep', step);
        [velocity, info] = support.call(support.with(t, 'OutputType', 'velocity'));
        [power, lagOne, bMode, values] = deal([]);
        for k = 1:numel(starts)
            block = images(:, :, starts(k) + (1:18));
            [~, power(:, :, k), lagOne(:, :, k), values(:, k)] = oracle.flow(block, 'svd', 3);
            bMode(:, :, k) = mean(abs(block), 3);
        end
        verifyClose(testCase, 'power of blocks', info.Power, power);
        % The last rows lie in the brain.
        turned = abs(lagOne) .* exp(-4i * pi * 2.5e6 / 1000 / 1540 * velocity);
        verifyClose(testCase, 'velocity of blocks', turned(end - 5:end, :, :), lagOne(end - 5:end, :, :));
        verifyLessThan(testCase, support.misfit(info.BMode, bMode), 1e-5);
        verifyEqual(testCase, info.SingularValues ./ values, ones(size(values)), 'AbsTol', bound());
        verifyEqual(testCase, numel(info.Surfaces), numel(starts));
        verifyEqual(testCase, support.call(support.with(t, 'OutputType', 'power')), info.Power);
    end
end

function testFilteredFramesComeFromTheBlockThatTheyAreMostIn(testCase)
    [s, images] = ensemble(47);
    s = support.with(s, 'ClutterFilter', 'polynomial', 'ClutterOrder', 4, 'EnsembleLength', 18);
    % The frames after the last whole block come from one that ends with the run.
    for plan = {[], [0, 18, 29], [18, 36, 47]; 8, [0, 8, 16, 24, 29], [13, 21, 29, 42, 47]}'
        [step, starts, ends] = plan{:};
        expected = images;
        for k = numel(starts):-1:1
            block = oracle.flow(images(:, :, starts(k) + (1:18)), 'polynomial', 4);
            expected(:, :, starts(k) + 1:ends(k)) = block(:, :, 1:ends(k) - starts(k));
        end
        [frames, info] = support.call(support.with(s, 'EnsembleStep', step));
        verifyClose(testCase, 'filtered blocks', frames, expected);
        verifyEqual(testCase, [size(info.BMode, 3), numel(info.Surfaces)], [numel(starts), 47]);
    end
end

function testALongerRunTakesNoMoreMemory(testCase)
    s = support.with(ensemble(20), 'OutputType', 'power', 'ClutterFilter', 'svd', 'EnsembleLength', 10);
    power = support.call(s);
    status = TUI_Main('status');
    verifyEqual(testCase, support.frame(repmat(s.RfData, 1, 1, 1, 12)), repmat(power, 1, 1, 12));
    verifyEqual(testCase, TUI_Main('status'), status);
end

function testTheFilterChangesWithNoUpload(testCase)
    s = ensemble(24);
    changes = {{'ClutterFilter', 'svd', 'ClutterOrder', [2, 9]}
               {'ClutterFilter', 'highpass', 'ClutterCutoff', 200}
               {'ClutterOrder', 3, 'EnsembleLength', 12, 'EnsembleStep', 5}
               {}};
    expected = cellfun(@(change) support.call(support.with(s, change{:})), changes, 'UniformOutput', false);
    imager = support.imager(s);
    imager.reconstruct(s.RfData);
    uploads = getfield(TUI_Main('status'), 'Uploads');
    for k = 1:numel(changes)
        imager.set('ClutterFilter', [], 'ClutterOrder', [], 'ClutterCutoff', [], 'EnsembleLength', [], ...
                   'EnsembleStep', [], changes{k}{:});
        ways = {@() support.call(support.with(s, changes{k}{:}), 0), @() imager.reconstruct(s.RfData), ...
                @() support.frame(s.RfData, struct('SessionId', 0, changes{k}{:}))};
        for way = ways
            [id, ~, frames] = support.warned(way{1});
            verifyEqual(testCase, {id, frames}, {'', expected{k}});
        end
    end
    verifyEqual(testCase, getfield(TUI_Main('status'), 'Uploads'), uploads);
    verifyEqual(testCase, support.warned(@() support.call(support.with(s, 'ClutterCutoff', 90), 0)), 'TUI:unusedField');
end

function testADroppedFrameWarnsAndIsLeftOut(testCase)
    [s, images] = ensemble(30);
    for filter = {'polynomial', 4; 'svd', 3}'
        t = support.with(s, 'ClutterFilter', filter{1}, 'ClutterOrder', filter{2});
        t.RfData(:, :, :, [1, 17]) = 0;
        [expected, power] = oracle.flow(images, filter{:}, [2:16, 18:30]);
        [id, message, frames] = support.warned(@() support.call(t));
        verifyEqual(testCase, id, 'TUI:droppedFrame');
        verifySubstring(testCase, message, '1, 17');
        verifyClose(testCase, 'filtered, less two frames', frames, expected);
        [~, ~, actual] = support.warned(@() support.call(support.with(t, 'OutputType', 'power')));
        verifyClose(testCase, 'power, less two frames', actual, power);
    end
    t.RfData(:, :, :, 11:20) = 0;
    [id, ~, power] = support.warned(@() support.call(support.with(t, 'OutputType', 'power', 'EnsembleLength', 10)));
    verifyEqual(testCase, {id, reshape(any(any(power)), 1, [])}, {'TUI:droppedFrame', [true, false, true]});
end

function testFramesOfZerosAreNamedForEveryOutput(testCase)
    s = support.scene(3, 'MediumX', 0);
    whole = repmat(s.RfData, 1, 1, 1, 4);
    [gaps, unfired] = deal(whole);
    [gaps(:, :, :, 2), gaps(:, :, 3, 4), unfired(:, :, 2, :)] = deal(0);
    for output = {'single', 'int32', 'complex', 'coherence', 'power'}
        for trial = {gaps, ': 2, 4.'; 0 * whole, ': 1, 2, 3, 4.'; unfired, ''}'
            t = support.with(s, 'RfData', trial{1}, 'OutputType', output{1});
            [id, message] = support.warned(@() support.call(t));
            verifyEqual(testCase, strcmp(id, 'TUI:droppedFrame'), ~isempty(trial{2}), message);
            verifyTrue(testCase, isempty(trial{2}) || ~isempty(strfind(message, trial{2})), message); %#ok<STREMP>
        end
    end
    % A loop may upload with a blank frame, but not go on with one. Info has each call's warnings.
    s.RfData(:) = 0;
    [~, info] = support.call(s);
    [~, ~, ~, blank] = support.warned(@() support.call(s, 0));
    verifyEqual(testCase, {numel(info.Warnings), blank.Warnings.Identifier}, {0, 'TUI:droppedFrame'});
end

function testEachBlockFindsItsOwnSkull(testCase)
    support.fullSize(testCase);
    heads = {support.skull(6, 4, 4, 0, 32), support.skull(7, 4, 4, 0, 32)};
    s = support.with(support.head(heads{1}), 'OutputType', 'power', 'ClutterFilter', 'none', 'EnsembleLength', 2, ...
                     'MediumX', 0, 'MediumZ', 22e-3);
    s.RfData = cat(4, heads{1}.rf, heads{1}.rf, heads{2}.rf, heads{2}.rf);
    depths = @(info) arrayfun(@(faces) interp1(faces.X, faces.Z(:, 1), 0), info.Surfaces(:)');
    [power, info] = support.call(s);
    verifyEqual(testCase, depths(info), [6e-3, 7e-3], 'AbsTol', 0.05e-3);
    verifyLessThan(testCase, support.misfit(support.call(support.with(s, 'Surfaces', info.Surfaces)), power), 1e-3);
    % The first skull goes along with the head, unless that is switched off.
    for trial = {'auto', 7e-3; 'none', 6e-3}'
        [~, info] = support.call(support.with(s, 'SurfaceSearch', 'first', 'MotionCorrection', trial{1}));
        verifyEqual(testCase, depths(info), [6e-3, trial{2}], 'AbsTol', 0.05e-3);
    end
end

function testWhatIsRefused(testCase)
    s = ensemble(12);
    refuse = @(changes, varargin) support.refuses(testCase, @() support.call(support.with(s, changes{:})), varargin{:});
    refuse({'EnsembleLength', 13}, 'TUI:size', '12 frames', 'EnsembleLength');
    refuse({'EnsembleLength', 1}, 'TUI:value', 'EnsembleLength');
    refuse({'EnsembleLength', 4, 'EnsembleStep', 5}, 'TUI:value', 'EnsembleStep', 'gaps');
    refuse({'EnsembleLength', 4, 'ClutterOrder', 3}, 'TUI:value', 'all 4 frames', 'EnsembleLength');
    refuse({'ClutterOrder', [1, 4]}, 'TUI:size', '''svd''');
    refuse({'ClutterFilter', 'svd', 'ClutterOrder', [4, 4]}, 'TUI:value', 'low < high');
    refuse({'ClutterFilter', 'svd', 'ClutterOrder', [4, 13]}, 'TUI:value', '12 singular vectors');
    refuse({'ClutterFilter', 'highpass'}, 'TUI:missingField', 'ClutterCutoff');
    refuse({'ClutterFilter', 'highpass', 'ClutterCutoff', 100, 'FrameRate', []}, 'TUI:missingField', 'FrameRate');
    refuse({'ClutterFilter', 'highpass', 'ClutterCutoff', 0.1}, 'TUI:value', 'share of the rate');
    refuse({'ClutterFilter', 'highpass', 'ClutterCutoff', 500}, 'TUI:value', 'half that rate');
    refuse({'Keep', 'receivers'}, 'TUI:value', 'Keep');
    refuse({'ClutterFilter', 'svd', 'RfData', ones(8, 3, 1, 2049)}, 'TUI:tooLarge', '2048', 'EnsembleLength');
end
