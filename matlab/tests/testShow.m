function tests = testShow()
    % TESTSHOW  What tui.show puts in the figure.
    tests = functiontests(localfunctions());
end

function [image, x, z] = steps()
    [image, x, z] = deal([1000, 100, 10; 1, 0.1, 0], [-1, 0, 1] * 1e-3, [10, 12] * 1e-3);
end

function colour = colourAt(h, row, column)
    [shown, limits, map] = deal(get(h.Image, 'CData'), get(h.Axes, 'CLim'), colormap(h.Axes));
    colour = map(min(end, 1 + floor((shown(row, column) - limits(1)) / diff(limits) * size(map, 1))), :);
end

function testTheDepthOfTheReverberationIsMarked(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [image, x, z] = steps();
    faces = struct('X', x', 'Z', [10; 10.5; 11] * 1e-3, 'Reverberation', 11.5e-3);
    h = tui.show(image, x, z, 'Surfaces', faces);
    marked = get(h.Reverberation, 'YData');
    verifyEqual(testCase, unique(marked(~isnan(marked))), 11.5, 'AbsTol', 1e-9);
    for depth = {NaN, 10.9e-3}
        tui.show(image, x, z, 'Surfaces', setfield(faces, 'Reverberation', depth{1}));
        verifyTrue(testCase, all(isnan(get(h.Reverberation, 'YData'))));
    end
    support.refuses(testCase, @() tui.show(image, x, z, 'Surfaces', setfield(faces, 'Reverberation', 'deep')), ...
                    'TUI:class', 'Reverberation');
end

function testDecibelsOnMillimetreAxes(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [image, x, z] = steps();
    h = tui.show(image, x, z, 'Surfaces', struct('X', x', 'Z', [10, 11; 10.5, NaN; 11, 50] * 1e-3));
    verifyEqual(testCase, get(h.Image, 'CData'), [0, -20, -40; -60, -60, -60], 'AbsTol', 1e-9);
    verifyEqual(testCase, [get(h.Axes, 'XLim'), get(h.Axes, 'YLim'), get(h.Axes, 'CLim')], ...
                [-1.5, 1.5, 9, 13, -60, 0], ...
                'AbsTol', 1e-9);
    verifyEqual(testCase, {get(h.Axes, 'DataAspectRatio'), get(h.Axes, 'YDir'), ishghandle(h.Colorbar)}, ...
                {[1, 1, 1], 'reverse', true});
    verifyEqual(testCase, reshape(get(h.Surfaces, 'YData'), 1, []), [10, 10.5, 11, NaN, 11, NaN(1, 4)], 'AbsTol', 1e-9);
    tui.show(int32(image), x', z', 'peak', 100, 'DYNAMICRANGE', 30);
    verifyEqual(testCase, get(h.Image, 'CData'), [0, 0, -20; -30, -30, -30], 'AbsTol', 1e-9);
end

function testALoopUpdatesInPlace(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [image, x, z] = steps();
    first = tui.show(image, x, z, 'Surfaces', struct('X', x, 'Z', [11, 11, 11] * 1e-3));
    objects = numel(findall(gcf()));
    set(first.Axes, 'XLim', [0, 1]);
    tui.show(image, x, z, 'Velocity', image / 1e4);
    h = tui.show(1i * flipud(image), x, z);
    verifyTrue(testCase, isequal(h, first) && numel(findall(gcf())) == objects);
    verifyEqual(testCase, {get(h.Axes, 'XLim'), all(isnan(get(h.Surfaces, 'YData')))}, {[0, 1], true});
    verifyEqual(testCase, get(h.Image, 'CData'), [-60, -60, -60; 0, -20, -40], 'AbsTol', 1e-9);
    % Another picture in the same axes, and then other axes.
    plot(1:3);
    h = tui.show(0, 0, 0.01);
    other = tui.show(image, x, z, 'Parent', axes('Parent', tui.internal.newFigure()));
    verifyEqual(testCase, {get(h.Image, 'CData'), size(get(other.Image, 'CData'))}, {-60, [2, 3]});
end

function testDopplerShowsWhereItsPowerIs(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [image, x, z] = steps();
    power = [1, 1, 1e-3; 1, 0.1, 0];
    h = tui.show(image, x, z, 'Velocity', [-0.05, 0.05, 0.1; NaN, 0.1, 0.1], 'Power', power);
    verifyEqual(testCase, ...
                [colourAt(h, 1, 1); colourAt(h, 1, 2); colourAt(h, 2, 2); colourAt(h, 1, 3); colourAt(h, 2, 1)], ...
                [1, 0, 0; 0, 0.2, 1; 0, 1, 1; [1, 1, 1] / 3; 0, 0, 0], 'AbsTol', 0.03);
    labels = cellstr(get(h.Colorbar, 'YTickLabel'));
    verifyEqual(testCase, reshape(labels, 1, []), {'-60', '-40', '-20', '-5', '0', '5', '10'});
    tui.show([], x, z, 'Power', power, 'PowerRange', 20);
    verifyEqual(testCase, get(h.Image, 'CData'), [60, 60, -60; 60, 30, -60], 'AbsTol', 1e-9);
end

function testUnevenPixelsKeepTheirPlaces(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    h = tui.show([1, 10, 100], [0, 1, 4] * 1e-3, 0.01);
    verifyEqual(testCase, [reshape(get(h.Image, 'XData'), 1, []), get(h.Image, 'CData')], ...
                [0, 4, -40, -20, -20, 0, 0], ...
                'AbsTol', 1e-9);
end

function values = drawnAt(h, x, z)
    % What the picture holds at some places, in metres.
    shown = get(h.Image, 'CData');
    index = @(places, ends, count) 1 + round((1e3 * places - ends(1)) / (ends(end) - ends(1)) * (count - 1));
    values = shown(sub2ind(size(shown), index(z, get(h.Image, 'YData'), size(shown, 1)), ...
                           index(x, get(h.Image, 'XData'), size(shown, 2))));
end

function testAListIsDrawnTrueToScale(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [X, Z] = tui.sector((15:50) * 1e-3, (-40:2:40) * pi / 180, [2, -10] * 1e-3);
    [~, order] = sort(support.noise([numel(X), 1], 1));
    ramp = @(x, z) 2 + 30 * x + 50 * z;
    % Three places in the sector, then one beside it, one past its last arc and one inside its first.
    [x, z] = deal([0, -20, 25, -25, 30, 2] * 1e-3, [30, 25, 22, 5, 38, 3] * 1e-3);
    for list = {X, Z; X', Z'; X(order), Z(order); reshape(X(order), size(X)), reshape(Z(order), size(X))}'
        h = tui.show(ramp(list{:}), list{:}, 'Peak', 10);
        verifyEqual(testCase, drawnAt(h, x, z), [20 * log10(ramp(x(1:3), z(1:3)) / 10), -60, -60, -60], 'AbsTol', 0.03);
        verifyEqual(testCase, [get(h.Axes, 'XLim'), get(h.Axes, 'YLim')], ...
                    [2 + [-50, 50] * sind(40), 15 * cosd(40) - 10, 40], 'AbsTol', 0.25);
        box = diff(get(h.Axes, 'XLim')) * diff(get(h.Axes, 'YLim'));
        area = box * mean(reshape(get(h.Image, 'CData') > -60, [], 1));
        verifyEqual(testCase, area / ((50^2 - 15^2) * 40 * pi / 180), 1, 'AbsTol', 0.01);
    end
end

function testAGridAsAListAndGapsInOne(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [image, x, z] = steps();
    [X, Z] = meshgrid(x, z);
    order = [4, 1, 6, 3, 2, 5];
    h = tui.show(image(order)', X(order), Z(order));
    verifyEqual(testCase, get(h.Image, 'CData'), [0, -20, -40; -60, -60, -60], 'AbsTol', 1e-9);
    [X, Z] = meshgrid([1:10, 21:30] * 1e-3, (1:10) * 1e-3);
    tui.show(ones(size(X)), X, Z);
    verifyEqual(testCase, drawnAt(h, [5, 15, 25] * 1e-3, [5, 5, 5] * 1e-3), [0, -60, 0], 'AbsTol', 1e-9);
    % Random pixels leave no holes.
    [X, Z] = deal(1e-5 * mod(support.noise([50, 50], 1), 997), 1e-5 * mod(support.noise([50, 50], 2), 997));
    tui.show(ones(size(X)), X, Z);
    shown = get(h.Image, 'CData');
    verifyLessThan(testCase, -shown(20:end - 20, 20:end - 20), 1e-9);
end

function testDopplerAndSurfacesOnASector(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [X, Z] = tui.sector((0:40) * 1e-3, (-29:2:29) * pi / 180);
    surfaces = struct('X', [-10, -4, 4, 10] * 1e-3, 'Z', [10, 10, 10, 10] * 1e-3);
    h = tui.show([], X, Z, 'Power', double(Z > 20e-3), 'Velocity', 0.1 * sign(X), 'VelocityLimit', 0.2, ...
                 'Surfaces', surfaces);
    verifyEqual(testCase, drawnAt(h, [-5, 5, 0, 18] * 1e-3, [30, 30, 10, 22] * 1e-3), [15, 45, -60, -60], ...
                'AbsTol', 1e-9);
    % No velocity is made up between the two.
    verifyEqual(testCase, reshape(unique(round(get(h.Image, 'CData'))), 1, []), [-60, 15, 45]);
    verifyEqual(testCase, reshape(get(h.Surfaces, 'XData'), 1, []), [NaN, -4, 4, NaN(1, 3)], 'AbsTol', 1e-9);
    % The next frame keeps a zoom, and other pixels of the same size are not taken for these.
    set(h.Axes, 'XLim', [0, 5]);
    tui.show(ones(size(X)), X, Z, 'Power', 0.1 + 0.9 * (X > 0), 'PowerRange', 20);
    verifyEqual(testCase, [get(h.Axes, 'XLim'), drawnAt(h, [-5, 5] * 1e-3, [30, 30] * 1e-3)], [0, 5, 30, 60], ...
                'AbsTol', 1e-9);
    tui.show(ones(size(X)), X, -Z);
    verifyEqual(testCase, drawnAt(h, [15, 15] * 1e-3, [-30, -5] * 1e-3), [0, -60], 'AbsTol', 1e-9);
end

function testAGainInDecibelsPerCentimetre(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    h = tui.show(ones(3, 2), [0, 0.04], [0.01, 0.02, 0.03], 'TGC', 5);
    verifyEqual(testCase, get(h.Image, 'CData'), [-10, -10; -5, -5; 0, 0], 'AbsTol', 1e-9);
    tui.show([1, 1], [0, 0.04], 0.03, 'TGC', -2, 'Apex', [0, 0], 'Peak', 1);
    verifyEqual(testCase, get(h.Image, 'CData'), [-6, -10], 'AbsTol', 1e-9);
    % A sector's depth is its radius, whichever way round its matrices are.
    radii = (10:50)' * 1e-3;
    [X, Z] = tui.sector(radii, (-40:2:40) * pi / 180, [3, -8] * 1e-3);
    image = repmat(10.^(-400 * radii / 20), 1, size(X, 2));
    for list = {image, X, Z; image', X', Z'}'
        tui.show(list{:}, 'TGC', 4, 'Peak', 10);
        shown = get(h.Image, 'CData');
        verifyLessThan(testCase, abs(shown(shown > -60) + 20), 1e-6);
    end
end

function testAutoGainLevelsTheSpeckleAlone(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [x, z] = deal((1:600) * 0.2e-3, (1:400)' * 0.2e-3);
    speckle = abs(complex(support.noise([400, 600], 1), support.noise([400, 600], 2)));
    within = @(from, to) z > from * 1e-3 & z <= to * 1e-3;
    % Tissue that loses 3 dB/cm, with a lens, a skull, a wire, a ventricle, and only noise and then zeros behind it.
    decibels = -300 * z - 50 * within(0, 2) + 45 * within(12, 18) + 40 * (hypot(x - 0.01, z - 0.03) < 1e-3) - ...
               25 * within(40, 44) - 30 * within(65, 75);
    h = tui.show(speckle .* 10.^(decibels / 20) .* within(0, 75), x, z, 'TGC', 'Auto', 'DynamicRange', 80);
    shown = get(h.Image, 'CData');
    level = @(from, to) median(reshape(shown(within(from, to), :), [], 1));
    % Rayleigh speckle's median is 3 dB under its upper quartile.
    tissue = arrayfun(@(from) level(from, from + 2), [8, 10, 18:2:38, 46:2:62]);
    verifyEqual(testCase, tissue, repmat(-0.55 * 80 - 3, size(tissue)), 'AbsTol', 2);
    verifyLessThan(testCase, [level(0, 2), level(40, 44), level(66, 75)], median(tissue) - 20);
    verifyEqual(testCase, level(75, 80), -80);
    tui.show(zeros(400, 600), x, z, 'TGC', 'auto');
    verifyEqual(testCase, unique(get(h.Image, 'CData')), -60);
    tui.show(5, 0, 0.01, 'TGC', 'auto');
    verifyEqual(testCase, get(h.Image, 'CData'), -33, 'AbsTol', 1e-9);
end

function testAutoGainShowsTheBrain(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    d = tui.sample('skull_curved');
    [x, z] = deal((-9:0.3:3) * 1e-3, (0:0.3:48) * 1e-3);
    imager = tui.Imager(tui.probe('P4-1'), x, z, 'Fs', d.fs, 'StartTime', d.t0, 'BoneSoundSpeed', 3200, ...
                        'TransmitElement', 2:3:96, 'Backend', 'cpu');
    h = tui.show(imager.reconstruct(d.rf(:, :, 2:3:96)), x, z, 'TGC', 'auto', 'DynamicRange', 50);
    shown = get(h.Image, 'CData');
    levels = arrayfun(@(from) median(reshape(shown(abs(z - from) < 2e-3, :), [], 1)), (18:4:46) * 1e-3);
    verifyEqual(testCase, levels, repmat(-0.55 * 50 - 3, size(levels)), 'AbsTol', 2.5);
end

function testColormaps(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [image, x, z] = steps();
    h = tui.show(image, x, z, 'Colormap', 'HOT');
    verifyEqual(testCase, colormap(h.Axes), hot(256), 'AbsTol', 1e-9);
    tui.show(image, x, z, 'Colormap', [0, 0, 1; 0, 1, 0], 'Power', [1, 0, 0; 0, 0, 0]);
    verifyEqual(testCase, [colourAt(h, 1, 1); colourAt(h, 1, 2); colourAt(h, 2, 1)], ...
                [1, 1, 0.5; 0, 2 / 3, 1 / 3; 0, 0, 1], 'AbsTol', 0.01);
    tui.show(image, x, z);
    verifyEqual(testCase, colormap(h.Axes), gray(256), 'AbsTol', 1e-9);
end

function testSubplotsLeaveRoomForTheirLabels(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [x, z] = deal((-30:30) * 1e-3, (0:50) * 1e-3);
    for k = 1:2
        h(k) = tui.show(ones(51, 61), x, z, 'Parent', subplot(1, 3, k), 'Velocity', 0.125 * ones(51, 61)); %#ok<AGROW>
    end
    [bar, next, font] = deal(get(h(1).Colorbar, 'Position'), get(h(2).Axes, 'Position'), get(h(1).Axes, 'FontSize'));
    window = getpixelposition(gcf());
    inFonts = window(3) * 72 / max(72, get(0, 'ScreenPixelsPerInch')) / font;
    % Tick labels and a heading take four font sizes on each side of the gap, and each x label over two.
    % MATLAB places the bar itself.
    verifyTrue(testCase, ~tui.internal.isOctave() || (next(1) - bar(1) - bar(3)) * inFonts > 8);
    verifyLessThan(testCase, 2.5, min(diff(get(h(2).Axes, 'XTick'))) / 61 * next(3) * inFonts);
    % What the user sets outlasts a new title.
    set(h(2).Axes, 'FontSize', 5, 'XTick', [-7, 7]);
    tui.show(ones(51, 61), x, z, 'Parent', h(2).Axes, 'Title', 'Next');
    verifyEqual(testCase, [get(h(2).Axes, 'FontSize'), get(h(2).Axes, 'XTick')], [5, -7, 7]);
end

function testTextIsNeverRun(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [folder, leave] = support.scratch(); %#ok<ASGLU>
    [image, x, z] = steps();
    words = '`mkdir ran` $HOME 50%done';
    mkdir(fullfile(folder, words));
    file = fullfile(folder, words, 'a.png');
    tui.show(image, x, z, 'Title', ['"', words, '\'], 'File', file);
    verifyLessThan(testCase, 100, size(imread(file), 1));
    verifyTrue(testCase, ~isfolder('ran'));
end

function lines = titleShown(h)
    lines = strsplit(strjoin(cellstr(get(get(h.Axes, 'Title'), 'String'))', newline()), newline());
    if tui.internal.isOctave() && strcmp(graphics_toolkit(gcf()), 'gnuplot')
        % What gnuplot made of it.
        print(gcf(), '-dsvg', 'title.svg');
        lines = regexp(fileread('title.svg'), '(?<=>)[^<>]+(?=</(tspan|text)>)', 'match');
    end
    lines = strtrim(lines);
end

function testATitleIsShownLetterForLetter(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [~, leave] = support.scratch(); %#ok<ASGLU>
    [image, x, z] = steps();
    [micro, parent] = deal(native2unicode(uint8([194, 181]), 'UTF-8'), subplot(2, 1, 2));
    for lines = {{['"5%" `1` $x a@b_c^{d} \1\n 7 ', micro, 's'], '2nd line'}, {'default'}}
        shown = titleShown(tui.show(image, x, z, 'Title', strjoin(lines{1}, newline()), 'Parent', parent));
        verifyTrue(testCase, all(ismember(lines{1}, shown)), strjoin(shown, ' | '));
    end
end

function testATemporaryFolderThatOctaveWouldMisread(testCase)
    assumeTrue(testCase, tui.internal.isOctave() && isunix(), 'only Octave prints through a shell');
    tidy = support.drawing(testCase); %#ok<NASGU>
    [folder, leave] = support.scratch(); %#ok<ASGLU>
    [image, x, z] = steps();
    before = getenv('TMPDIR');
    restore = onCleanup(@() setenv('TMPDIR', before));
    setenv('TMPDIR', folder);
    support.refuses(testCase, @() tui.show(image, x, z, 'File', 'a.png'), 'TUI:file', folder, 'Set TMPDIR');
    verifyEqual(testCase, readdir('.'), {'.'; '..'});
end

function testItWritesThePictureToAnyPath(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [folder, leave] = support.scratch(); %#ok<ASGLU>
    [image, x, z] = steps();
    file = fullfile(folder, 'it''s $5 & 100%.PNG');
    tui.show(image, x, z, 'File', file, 'Power', [1, 0, 0; 0, 0, 0]);
    pixels = double(imread(file));
    % The one pixel with flow is pale yellow, and takes a sixth of the axes.
    verifyLessThan(testCase, 0.03, mean(reshape(pixels(:, :, 2) > 240 & abs(pixels(:, :, 3) - 128) < 15, [], 1)));
    support.refuses(testCase, @() tui.show(image, x, z, 'File', fullfile('absent', 'a.png')), 'TUI:file', 'absent');
end

function testBadInputDrawsNothing(testCase)
    [image, x, z] = steps();
    cases = {{image}, 'TUI:nrhs', {'x, z'}
             {image, z, x}, 'TUI:size', {'swap x and z'}
             {image, repmat(x, 2, 1), z}, 'TUI:size', {'x is a 2x3', 'vector'}
             {'image', x, z}, 'TUI:class', {'char'}
             {image, x, z, 'DynamicRange', -50}, 'TUI:value', {'DynamicRange', 'positive'}
             {image, x, z, 'Range', 50}, 'TUI:value', {'Range', 'DynamicRange'}
             {image, x, z, 'Surfaces', struct('Backend', 'cpu')}, 'TUI:missingField', {'Info.Surfaces'}
             {image, x, z, 'Surfaces', struct('X', {x, x}, 'Z', x)}, 'TUI:size', {'Info.Surfaces(k)'}
             {image, x, z, 'Surfaces', struct('X', x, 'Z', [x; x])}, 'TUI:size', {'transposed'}
             {image, x, z, 'Power', image'}, 'TUI:size', {'Power', 'Transpose'}
             {image, x, z, 'Power', -image}, 'TUI:value', {'decibels'}
             {image, x, z, 'TGC', 'on'}, 'TUI:value', {'TGC', 'auto', 'dB/cm'}
             {image, x, z, 'TGC', 150}, 'TUI:value', {'TGC', 'dB/m'}
             {image, x, z, 'TGC', [1, 2]}, 'TUI:size', {'TGC', 'one number'}
             {image, x, z, 'Apex', 0}, 'TUI:size', {'Apex', '2 values'}
             {image, x, z, 'Colormap', 'figure'}, 'TUI:value', {'Colormap', 'gray, bone'}
             {image, x, z, 'Colormap', @gray}, 'TUI:class', {'Colormap'}
             {image, x, z, 'Colormap', gray(8)'}, 'TUI:size', {'Colormap', 'rows'}
             {image, x, z, 'Colormap', uint8(255 * gray(8))}, 'TUI:value', {'Colormap', '/ 255'}
             {ones(1, 50), sin(1:50) / 50, cos(1:50) / 50}, 'TUI:value', {'lines', 'area'}
             {image, [x; x], [z', z', [NaN; 0]]}, 'TUI:value', {'z has NaN'}
             {image, [x; x], [z', z', z'], 'Power', image'}, 'TUI:size', {'Power', 'size of x and z'}
             {image, x, z, 'Title', struct()}, 'TUI:class', {'Title'}
             {image, x, z, 'Parent', 12345.6}, 'TUI:value', {'Parent'}
             {image, x, z, 'File', 'a.pdf'}, 'TUI:value', {'.png'}};
    before = numel(findobj(0, 'Type', 'figure'));
    for row = cases'
        support.refuses(testCase, @() tui.show(row{1}{:}), row{2}, row{3}{:});
    end
    verifyEqual(testCase, numel(findobj(0, 'Type', 'figure')), before);
end

function [volume, x, y, z] = numbered()
    % Each voxel has its own level in dB, from -59 to 0.
    [x, y, z] = deal((-1:2) * 1e-3, (2:2:6) * 1e-3, (10:0.5:12) * 1e-3);
    volume = 10.^(-reshape(mod(7 * (1:60), 60), 5, 4, 3) / 20);
end

function rows = lineOf(handle)
    rows = [reshape(get(handle, 'XData'), [], 1), reshape(get(handle, 'YData'), [], 1)];
    rows = rows(~isnan(rows(:, 1)), :);
end

function verifyPlanes(testCase, h, planes)
    for k = 1:numel(planes)
        verifyEqual(testCase, get(h.Image(k), 'CData'), planes{k}, 'AbsTol', 1e-9);
    end
end

function testThreeSlicesOfAVolume(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [volume, x, y, z] = numbered();
    levels = 20 * log10(volume);
    slices = @(values, i, j, k) {values(:, :, j), squeeze(values(:, i, :)), squeeze(values(k, :, :))'};
    faces = struct('X', [-2; 3] * 1e-3, 'Y', [0; 3; 7] * 1e-3);
    faces.Z = cat(3, 10.05e-3 + 0.1 * faces.X + 0.2 * faces.Y', NaN(2, 3));
    h = tui.show(volume, x, z, 'MediumY', y, 'Surfaces', faces);
    verifyPlanes(testCase, h, slices(levels, 2, 2, 3));
    words = @(name) arrayfun(@(own) {get(get(own, name), 'String')}, h.Axes);
    verifyEqual(testCase, [words('XLabel'); words('YLabel'); words('Title')], ...
                {'x (mm)', 'y (mm)', 'x (mm)'; 'z (mm)', 'z (mm)', 'y (mm)'; 'y = 4 mm', 'x = 0 mm', 'z = 11 mm'});
    each = @(name) cell2mat(get(h.Axes, name));
    verifyEqual(testCase, [each('XLim'), each('YLim'), each('CLim')], ...
                [-1.5, 2.5, 9.75, 12.25, -60, 0; 1, 7, 9.75, 12.25, -60, 0; -1.5, 2.5, 1, 7, -60, 0], 'AbsTol', 1e-9);
    places = each('Position');
    scales = places(:, 3:4) ./ [4, 2.5; 6, 2.5; 4, 6];
    verifyEqual(testCase, scales ./ scales(1, :), ones(3, 2), 'AbsTol', 1e-9);
    verifyEqual(testCase, lineOf(h.Surfaces(1)), [-1:2; 10.85 + 0.1 * (-1:2)]', 'AbsTol', 1e-9);
    verifyEqual(testCase, lineOf(h.Surfaces(2)), [2, 10.45; 4, 10.85; 6, 11.25], 'AbsTol', 1e-9);
    cut = lineOf(h.Surfaces(3));
    verifyEqual(testCase, [min(cut(:, 1)), max(cut(:, 1)), max(abs(cut * [0.1; 0.2] - 0.95))], [-1, 2, 0], ...
                'AbsTol', 1e-9);

    % Later calls keep the objects and a zoom, whichever plane is current. Surfaces with no Y run along y.
    objects = numel(findall(gcf()));
    set(h.Axes(2), 'XLim', [2, 5]);
    set(gcf(), 'CurrentAxes', h.Axes(3));
    again = tui.show(1i * volume, x, z, 'y', y', 'Through', [2.2, 5.1, 10] * 1e-3, ...
                     'Surfaces', struct('X', x, 'Z', 0.011 + x / 4));
    verifyTrue(testCase, isequal(again, h) && numel(findall(gcf())) == objects);
    verifyPlanes(testCase, h, slices(levels, 4, 3, 1));
    verifyEqual(testCase, [get(h.Axes(2), 'XLim'); lineOf(h.Surfaces(2))], [2, 5; 2, 11.5; 4, 11.5; 6, 11.5], ...
                'AbsTol', 1e-9);
    [Z, X, Y] = ndgrid(z, x, y);
    order = 1 + mod(11 * (1:60), 60);
    tui.show(volume(order)', X(order), Z(order), 'Y', Y(order), 'Through', 'brightest', 'Parent', h.Axes, ...
             'TGC', 2, 'Peak', 2, 'DynamicRange', 70, 'Apex', [0, 1, 0] * 1e-3);
    verifyPlanes(testCase, h, slices(levels + 200 * sqrt(X.^2 + (Y - 1e-3).^2 + Z.^2) - 20 * log10(2), 4, 3, 5));

    % One slice takes the place of all three, and one x has only the y-z plane.
    faces = struct('X', x, 'Y', y, 'Z', 0.01 + x' / 2.5 + y / 5);
    h = tui.show(volume(:, :, 3), x, z, 'MediumY', 5e-3, 'Surfaces', faces);
    verifyPlanes(testCase, h, {levels(:, :, 3)});
    verifyEqual(testCase, lineOf(h.Surfaces), [-1:2; 11 + 0.4 * (-1:2)]', 'AbsTol', 1e-9);
    verifyEqual(testCase, {any(ishghandle([again.Axes, again.Image])), char(get(h.Axes, 'Visible'))}, {false, 'on'});
    h = tui.show(volume(:, 4, :), x(4), z, 'MediumY', y);
    verifyEqual(testCase, get(h.Image, 'CData'), squeeze(levels(:, 4, :)), 'AbsTol', 1e-9);
    plot(1:3);
    verifyEqual(testCase, findall(gcf(), 'Type', 'axes'), h.Parent);
end

function testProjectionsWithDopplerAndAPyramid(testCase)
    tidy = support.drawing(testCase); %#ok<NASGU>
    [~, leave] = support.scratch(); %#ok<ASGLU>
    [volume, x, y, z] = numbered();
    most = @(dimension) squeeze(max(20 * log10(volume), [], dimension));
    faces = struct('X', x, 'Y', y, 'Z', 0.01 + x' / 10 + y / 5);
    h = tui.show(volume, x, z, 'MediumY', y, 'View', 'projection', 'Surfaces', faces);
    verifyPlanes(testCase, h, {most(3), most(2), most(1)'});
    verifyEqual(testCase, lineOf(h.Surfaces(2)), [2, 4, 6, 2, 4, 6; 10.3, 10.7, 11.1, 10.6, 11, 11.4]', 'AbsTol', 1e-9);

    % The stronger of two flows hides the faster, and all planes have one scale, which ends at 0.1 m/s.
    [power, velocity] = deal(zeros(5, 4, 3), ones(5, 4, 3));
    [power(2, 3, [1, 3]), velocity(2, 3, [1, 3])] = deal([1, 0.5], [-0.05, 0.1]);
    tui.show([], x, z, 'MediumY', y, 'View', 'projection', 'Power', power, 'Velocity', velocity, 'File', 'a.png');
    planes = {-60 * ones(5, 4), -60 * ones(5, 3), -60 * ones(3, 4)};
    [planes{1}(2, 3), planes{2}(2, [1, 3]), planes{3}([1, 3], 3)] = deal(15, [15, 60], [15, 60]);
    verifyPlanes(testCase, h, planes);
    pixels = double(imread('a.png'));
    verifyLessThan(testCase, 0.005, mean(reshape(pixels(:, :, 1) > 240 & pixels(:, :, 2) < 15, [], 1)));

    % Trilinear interpolation returns a ramp as it is, and outside the pyramid there is no echo and no surface.
    [X, Y, Z] = support.pyramid(0:2:30, -30:6:30, -20:5:20);
    ramp = @(x, y, z) 2 + 30 * x + 70 * y + 50 * z;
    tui.show(ramp(X, Y, Z), X, Z, 'MediumY', Y, 'Peak', 10, 'Through', [0, 0, 0.015], ...
             'Surfaces', struct('X', [-0.02, 0.02], 'Z', [0.01, 0.01]));
    shown = get(h.Image(3), 'CData');
    along = @(name, count) 1e-3 * linspace(min(get(h.Image(3), name)), max(get(h.Image(3), name)), count);
    [x, y] = meshgrid(along('XData', size(shown, 2)), along('YData', size(shown, 1)));
    z = 1e-3 * sscanf(get(get(h.Axes(3), 'Title'), 'String'), 'z = %f');
    reach = max(abs(atand(x / z)) / 30, abs(atand(y ./ hypot(x, z))) / 20);
    errors = shown - 20 * log10(ramp(x, y, z) / 10);
    verifyLessThan(testCase, abs(errors(reach < 0.98)), 1e-3);
    verifyEqual(testCase, unique(shown(reach > 1.02)), -60);
    verifyEqual(testCase, max(abs(lineOf(h.Surfaces(1)))), [10 * tand(30), 10], 'AbsTol', 1);
end

function testABadVolumeDrawsNothing(testCase)
    [volume, x, y, z] = numbered();
    [Z, X, Y] = ndgrid(z, x, y);
    good = {volume, x, z, 'MediumY', y};
    faces = struct('X', x, 'Y', y, 'Z', 0.01 * ones(4, 3));
    cases = {{volume, x, z}, 'TUI:size', {'MediumY'}
             {volume, x, y, z}, 'TUI:nrhs', {'MediumY'}
             {volume, X, Z}, 'TUI:size', {'MediumY'}
             {permute(volume, [2, 3, 1]), x, z, 'Y', y}, 'TUI:size', {'5x4x3', '[3 1 2 4]'}
             {volume, x, z, 'Y', y(1)}, 'TUI:size', {'for each slice'}
             {cat(4, volume, volume), x, z, 'Y', y}, 'TUI:size', {'one frame'}
             {volume, x, z, 'Y', fliplr(y)}, 'TUI:value', {'MediumY', 'increasing'}
             {volume, x, z, 'Y', 1e3 * y}, 'TUI:value', {'MediumY', 'millimetres'}
             {volume, x, z, 'Y', 'y'}, 'TUI:class', {'MediumY'}
             {volume, X, Z, 'Y', y}, 'TUI:size', {'three arrays'}
             {volume(:, :, 1), X(:, :, 1), Z(:, :, 1), 'Y', Z(:, :, 1)}, 'TUI:value', {'slanted'}
             {volume, X + 0.02 * (X > 0), Z, 'Y', Y}, 'TUI:value', {'gap'}
             {volume, abs(X - 0.4e-3) + Z, Z, 'Y', Y}, 'TUI:value', {'fold'}
             {-volume, x, z, 'Y', y}, 'TUI:value', {'negative'}
             [good, {'Power', volume(:, :, 1)}], 'TUI:size', {'Power', '5x4x3'}
             [good, {'Through', [0, 11, 4] * 1e-3}], 'TUI:value', {'y = 0.011', '[x y z]'}
             [good, {'Through', [0, 0.011]}], 'TUI:size', {'Through', '3 values'}
             [good, {'Through', 'middle', 'View', 'projection'}], 'TUI:value', {'Through', 'View'}
             [good, {'View', 'mip'}], 'TUI:value', {'projection'}
             [good, {'Apex', [0, 0]}], 'TUI:size', {'Apex', '3 values'}
             [good, {'Surfaces', support.with(faces, 'Z', faces.Z')}], 'TUI:size', {'4x3', 'swapped'}
             [good, {'Surfaces', support.with(faces, 'Y', fliplr(y))}], 'TUI:value', {'Surfaces.Y'}
             {volume(:, :, 1), x, z, 'Surfaces', faces}, 'TUI:missingField', {'MediumY'}
             {volume(:, :, 1), x, z, 'View', 'projection'}, 'TUI:missingField', {'View', 'MediumY'}};
    before = numel(findobj(0, 'Type', 'figure'));
    for row = cases'
        support.refuses(testCase, @() tui.show(row{1}{:}), row{2}, row{3}{:});
    end
    verifyEqual(testCase, numel(findobj(0, 'Type', 'figure')), before);
end
