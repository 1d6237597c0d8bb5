function tests = testShowFlow()
    % TESTSHOWFLOW  The spectra, maps and arrows of tui.show, and overlays on pixels of their own.
    tests = functiontests(localfunctions());
end

function colours = coloursOf(h)
    % [rows, columns, 3].
    [shown, limits, map] = deal(get(h.Image(1), 'CData'), get(h.Axes(1), 'CLim'), colormap(h.Axes(1)));
    colours = reshape(map(min(end, 1 + floor((shown - limits(1)) / diff(limits) * size(map, 1))), :), [size(shown), 3]);
end

function warmth = warmthOf(h)
    % 1 where a pixel is reddish, -1 where it is bluish, and 0 where it is grey.
    colours = coloursOf(h);
    warmth = sign(round(10 * (colours(:, :, 1) - colours(:, :, 3))));
end

function testAMapShowsOverItsThreshold(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [x, z, map] = deal([-1, 0, 1] * 1e-3, [10, 11] * 1e-3, [5, -5, 2; -2, NaN, 3.5]);
    h = tui.show(ones(2, 3), x, z, 'Map', map, 'Threshold', 3.1);
    verifyEqual(testCase, warmthOf(h), [1, -1, 0; 0, 0, 1]);
    refuse = @(more, varargin) support.refuses(testCase, @() tui.show(ones(2, 3), x, z, more{:}), varargin{:});
    refuse({'Map', map'}, 'TUI:size', 'Map');
    refuse({'Map', map, 'Threshold', -1}, 'TUI:value', 'Threshold');
    refuse({'Map', map, 'Velocity', map / 100}, 'TUI:value', 'Map', 'Velocity');
end

function testAnOverlayOnItsOwnPixels(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [x, z] = deal((-10:10) * 0.2e-3, (50:70) * 0.2e-3);
    h = tui.show(ones(21), x, z, 'Map', [5, 5; 5, 5], 'OverlayX', [0.3e-3, 1.1e-3], 'OverlayZ', [10.9e-3, 11.5e-3]);
    [rows, columns] = find(warmthOf(h));
    [across, down, shown] = deal(get(h.Image, 'XData'), get(h.Image, 'YData'), get(h.Image, 'CData'));
    middle = [interp1([1, size(shown, 2)], across([1, end]), mean(columns)), ...
              interp1([1, size(shown, 1)], down([1, end]), mean(rows))];
    verifyEqual(testCase, middle, [0.7, 11.2], 'AbsTol', 0.11);
    verifyLessThan(testCase, numel(rows) / numel(shown), 0.15);
end

function testAFixedScaleOfPower(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [x, z] = deal([-1, 0, 1] * 1e-3, [10, 11] * 1e-3);
    first = coloursOf(tui.show([], x, z, 'Power', [100, 30, 1; 1, 1, 1], 'PowerRange', [10, 30]));
    second = coloursOf(tui.show([], x, z, 'Power', [100, 30, 1; 1, 1, 900], 'PowerRange', [10, 30]));
    verifyEqual(testCase, second(1, :, :), first(1, :, :));
    verifyLessThan(testCase, sum(first(1, [3, 2], :), 3), sum(first(1, [2, 1], :), 3));
end

function testArrowsPointWithTheFlow(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [x, z, power] = deal((-10:10) * 0.2e-3, (50:70) * 0.2e-3, zeros(21));
    power(6, 16) = 1;
    h = tui.show(ones(21), x, z, 'Vector', cat(3, 0.03 * ones(21), -0.04 * ones(21)), 'Power', power);
    line = [reshape(get(h.Arrows, 'XData'), [], 1), reshape(get(h.Arrows, 'YData'), [], 1)];
    shaft = line(2, :) - line(1, :);
    verifyEqual(testCase, [nnz(~isnan(line(:, 1))), mean(line(1:2, :)), shaft / norm(shaft)], [5, 1, 11, 0.6, -0.8], ...
                'AbsTol', 1e-6);
    tui.show(ones(21), x, z);
    verifyTrue(testCase, all(isnan(get(h.Arrows, 'XData'))));

    % Each slice of a volume has the parts that lie in it.
    vector = ones(21, 21, 21, 3) .* reshape([0.03, 0, 0.04], 1, 1, 1, 3);
    h = tui.show(ones(21, 21, 21), x, z, 'MediumY', x, 'Vector', vector);
    middle = @(values) diff(values(6 * 220 + (1:2)));
    shafts = cell2mat(arrayfun(@(own) {[middle(get(own, 'XData')), middle(get(own, 'YData'))]}, h.Arrows(:)));
    verifyEqual(testCase, shafts ./ hypot(shafts(:, 1), shafts(:, 2)), [0.6, 0.8; 0, 1; 1, 0], 'AbsTol', 1e-6);
end

function testASpectrumAndItsFile(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [~, leave] = support.scratch(); %#ok<ASGLU>
    depth = -0.15 * reshape(0:1999, 1, 1, []) / 2000;
    [~, ~, s] = support.warned(@() tui.spectrum(exp(-4i * pi * 2.5e6 / 1540 * depth), 0, 0.03, [0, 0.03, 1e-3], ...
                                                'FrameRate', 2000, 'Fc', 2.5e6));
    h = tui.show(s, 'File', 'first.png');
    [shown, speeds] = deal(get(h.Image, 'CData'), get(h.Image, 'YData'));
    [~, row] = max(sum(shown, 2));
    verifyEqual(testCase, [interp1([1, size(shown, 1)], speeds([1, end]), row), median(get(h.Envelope, 'YData'))], ...
                [15, 15], 'AbsTol', 1);
    % Octave settles a figure's size in inches as it first prints it.
    tui.show(s, 'File', 'small.png', 'Resolution', 40);
    tui.show(s, 'File', 'large.png', 'Resolution', 80);
    verifyEqual(testCase, size(imread('large.png'), 1) / size(imread('small.png'), 1), 2, 'AbsTol', 0.02);
    support.refuses(testCase, @() tui.show(rmfield(s, 'Power')), 'TUI:missingField', 'Power');
    support.refuses(testCase, @() tui.show(s, 'Resolution', 1e6), 'TUI:value', 'Resolution');
end
