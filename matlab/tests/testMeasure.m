function tests = testMeasure()
    % TESTMEASURE  tui.measure on images whose figures are known.
    tests = functiontests(localfunctions());
end

function [image, x, z] = blob(x, z)
    % A Gaussian of height 7 at (0.33, 20.07) mm, 1 mm by 0.6 mm wide at half its height.
    image = 7 * 16.^(-((x - 0.33e-3) / 1e-3).^2 - ((z' - 20.07e-3) / 0.6e-3).^2);
end

function testAPointBetweenEvenOrUnevenPixels(testCase)
    for x = {(-20:20) * 0.2e-3, sinh((-20:20) / 10) * 1.5e-3}
        [image, across, z] = blob(x{1}, (17:0.15:23) * 1e-3);
        [id, message, m] = support.warned(@() tui.measure(image, across, z, 'Points', [0, 20; 1, 21] * 1e-3));
        verifyEqual(testCase, {id, message(1:14)}, {'TUI:samePeak', 'Points 1 and 2'});
        verifyEqual(testCase, 1e3 * [m.Position, m.Width], repmat([0.33, 20.07, 1, 0.6], 2, 1), 'AbsTol', 0.005);
        % A cubic spline through 4 pixels to the width is 0.2% low at the top.
        verifyEqual(testCase, m.Peak, [7; 7], 'AbsTol', 0.02);
        held = tui.measure(single(1i * image), across', z', 'POINTS', [0; 20e-3]);
        verifyEqual(testCase, [held.Position, held.Width], [m.Position(1, :), m.Width(1, :)], 'AbsTol', 1e-9);
    end
end

function testWhatCannotBeMeasuredIsNaN(testCase)
    [image, x, z] = blob((-20:3) * 0.2e-3, (17:0.15:23) * 1e-3);
    [id, ~, m] = support.warned(@() tui.measure(image, x, z, 'Points', [0.3, 20; -2, 20] * 1e-3, 'Radius', 1e-3));
    verifyEqual(testCase, {id, isnan([m.Position, m.Width])}, {'TUI:noPeak', logical([0, 0, 1, 0; 1, 1, 1, 1])});
end

function testContrastAndGcnrOfSpeckle(testCase)
    [x, z] = deal((-150:150) * 0.1e-3, (50:350) * 0.1e-3);
    speckle = abs(complex(support.noise([301, 301], 1), support.noise([301, 301], 2)));
    cyst = hypot(x, z' - 20e-3) <= 8e-3;
    for power = [1, 0.25, 0.01]
        image = speckle .* (1 - cyst * (1 - sqrt(power)));
        % Two Rayleigh densities whose powers have this ratio cross once, which gives their overlap.
        crossing = power^(power / (1 - power + eps));
        m = tui.measure(image, x, z, 'Inside', [0, 20e-3, 8e-3]);
        verifyEqual(testCase, m.Contrast, 10 * log10(power), 'AbsTol', 0.15);
        verifyEqual(testCase, m.GCNR, crossing * (1 - power), 'AbsTol', 0.04);
        squashed = tui.measure(image.^0.3, x, z, 'Inside', [0; 20e-3; 8e-3]);
        verifyEqual(testCase, squashed.GCNR, m.GCNR);
    end
    apart = tui.measure(1 + 9 * cyst, x, z, 'Inside', cyst, 'Outside', ones(301));
    alike = tui.measure(ones(301), x, z, 'Inside', double(cyst), 'Outside', [0, 20e-3, 12e-3]);
    verifyEqual(testCase, [apart.Contrast, apart.GCNR, alike.Contrast, alike.GCNR], [20, 1, 0, 0], 'AbsTol', 1e-9);
end

function [image, place, apex] = leaning(x, z)
    % A Gaussian of height 7, 2 mm across and 0.6 mm along a beam that leans by 30 degrees.
    apex = [1, -5] * 1e-3;
    place = apex + 30.07e-3 * [sind(30), cosd(30)];
    [x, z] = deal(x - place(1), z - place(2));
    image = 7 * 16.^(-((x * cosd(30) - z * sind(30)) / 2e-3).^2 - ((x * sind(30) + z * cosd(30)) / 0.6e-3).^2);
end

function values = shuffled(values)
    [~, order] = sort(support.noise([numel(values), 1], 3));
    values(:) = values(order);
end

function testWidthsOnAnyListAndAlongTheBeam(testCase)
    [~, place, apex] = leaning(0, 0);
    [X, Z] = tui.sector((27:0.12:33) * 1e-3, (22.3:0.7:38) * pi / 180, apex);
    [x, z] = deal((13:0.12:19) * 1e-3, (18:0.12:24) * 1e-3);
    [G, H] = meshgrid(x, z);
    jitter = @(seed) 4e-8 * support.noise(size(G), seed);
    lists = {X, Z; X', Z'; single(X), single(Z); shuffled(X), shuffled(Z); X(:)', Z(:)'; shuffled(G), shuffled(H)
             G + 0.5e-3 * sin(500 * H), H + 0.3e-3 * cos(500 * G); G + jitter(1), H + jitter(2)};
    upright = 1 ./ hypot([cosd(30), sind(30)] / 2, [sind(30), cosd(30)] / 0.6);
    for list = lists'
        image = leaning(list{:});
        beam = tui.measure(image, list{:}, 'Points', [16, 21] * 1e-3, 'Apex', apex);
        plain = tui.measure(image, list{:}, 'Points', [16, 21] * 1e-3);
        verifyEqual(testCase, 1e3 * [beam.Position, beam.Width, plain.Width], [1e3 * place, 2, 0.6, upright], ...
                    'AbsTol', 0.008);
        verifyEqual(testCase, beam.Peak, 7, 'AbsTol', 0.02);
    end
    onAxes = tui.measure(leaning(G, H), x, z, 'Points', place, 'Apex', apex');
    verifyEqual(testCase, 1e3 * onAxes.Width, [2, 0.6], 'AbsTol', 0.005);
    verifyEqual(testCase, tui.measure(leaning(G, H)', G', H', 'Points', place, 'Apex', apex), onAxes);
end

function testTheEdgeOfAList(testCase)
    [~, place, apex] = leaning(0, 0);
    for last = [31, 29]
        [X, Z] = tui.sector((27:0.12:33) * 1e-3, (22:0.5:last) * pi / 180, apex);
        [id, ~, m] = support.warned(@() tui.measure(leaning(X, Z), X, Z, 'Points', place, 'Apex', apex));
        verifyEqual(testCase, [isnan(m.Width), strcmp(id, 'TUI:noPeak')], [true, last < 30, last < 30]);
    end
    [x, z] = deal((13:0.12:16.5) * 1e-3, (18:0.12:24) * 1e-3);
    m = tui.measure(leaning(x, z'), x, z, 'Points', place, 'Apex', apex);
    verifyEqual(testCase, 1e3 * m.Width, [NaN, 0.6], 'AbsTol', 0.005);
end

function testTwoResolvedPointsDoNotWarn(testCase)
    [one, x, z] = blob((-20:20) * 0.2e-3, (17:0.15:23) * 1e-3);
    image = one + 0.8 * blob(x - 1.5e-3, z);
    points = {'Points', [0.3, 20; 1.8, 20] * 1e-3};
    verifyEqual(testCase, support.warned(@() tui.measure(image, x, z, points{:}, 'Radius', 0.5e-3)), '');
    verifyEqual(testCase, support.warned(@() tui.measure(image, x, z, points{:})), 'TUI:samePeak');
end

function testThePixelsOfAListCountByTheirArea(testCase)
    % Left of the axis, the image is 3 out to 20 mm. That is half of the pixels there, but a quarter of the area.
    [X, Z] = tui.sector((0:0.4:40) * 1e-3 + 1e-7, (-29.5:29.5) * pi / 180);
    for list = {X, Z; shuffled(X), shuffled(Z)}'
        [x, z] = list{:};
        m = tui.measure(1 + 2 * (x < 0 & hypot(x, z) < 20.2e-3), x, z, 'Inside', x < 0, 'Outside', x > 0);
        share = (20.2 / 40)^2;
        verifyEqual(testCase, [m.Contrast, m.GCNR], [10 * log10(1 + 8 * share), share], 'AbsTol', 0.01);
    end
    cyst = tui.measure(1 - 0.9 * (hypot(X - 5e-3, Z - 25e-3) < 4.4e-3), X, Z, 'Inside', [5, 25, 4] * 1e-3);
    verifyEqual(testCase, [cyst.Contrast, cyst.GCNR], [-20, 1], 'AbsTol', 1e-9);
end

function testBadInput(testCase)
    [image, x, z] = blob((-10:10) * 0.2e-3, (18:0.1:22) * 1e-3);
    point = {'Points', [0, 0.02]};
    cases = {{image, x}, 'TUI:nrhs', {'x, z'}
             {image, x, z}, 'TUI:missingField', {'Points', 'Inside'}
             [{image', x, z}, point], 'TUI:size', {'21x41', 'Transpose'}
             [{cat(3, image, image), x, z}, point], 'TUI:size', {'one frame'}
             [{image, 1e3 * x, z}, point], 'TUI:value', {'x has', 'millimetres'}
             [{image, fliplr(x), z}, point], 'TUI:value', {'increasing'}
             [{log10(image), x, z}, point], 'TUI:value', {'negative', 'decibels'}
             [{NaN * image, x, z}, point], 'TUI:value', {'NaN'}
             {image, x, z, 'Points', [0, 20]}, 'TUI:value', {'Points', 'millimetres'}
             {image, x, z, 'Points', [0.02, 0]}, 'TUI:value', {'no pixel'}
             {image, x, z, 'Inside', [0, 0.02]}, 'TUI:size', {'Inside', '3 values'}
             {image, x, z, 'Inside', [0, 0.05, 1e-3]}, 'TUI:value', {'0 pixels'}
             {image, x, z, 'Inside', image > 1}, 'TUI:missingField', {'Outside'}
             {image, x, z, 'Inside', image}, 'TUI:value', {'mask'}
             [{image, x, z, 'Apex', [0, -10]}, point], 'TUI:value', {'Apex', 'millimetres'}
             [{image, x + 0 * z', z' + 0 * x(2:end)}, point], 'TUI:size', {'41x21', '41x20', 'one size'}
             [{image', x + 0 * z', z' + 0 * x}, point], 'TUI:size', {'size of x and z', 'Transpose'}
             [{ones(size(x)), x, 0.02 + x}, point], 'TUI:value', {'lines', 'area'}};
    for row = cases'
        support.refuses(testCase, @() tui.measure(row{1}{:}), row{2}, row{3}{:});
    end
end

function values = gaussian(x, y, z, centre, widths)
    % Of height 1. CENTRE and the WIDTHS at half that are in millimetres.
    values = 16.^(-((1e3 * x - centre(1)) / widths(1)).^2 - ((1e3 * y - centre(2)) / widths(2)).^2 - ...
                  ((1e3 * z - centre(3)) / widths(3)).^2);
end

function [X, Y, Z, x, y, z] = unevenGrid()
    [x, y, z] = deal((-10:12) * 0.2e-3, sinh((-9:9) / 10) * 3e-3, (18.5:0.15:21.5) * 1e-3);
    [Z, X, Y] = ndgrid(z, x, y);
end

function testAPointInAVolume(testCase)
    [X, Y, Z, x, y, z] = unevenGrid();
    truth = [0.33, -0.41, 20.07, 1, 1.5, 0.6];
    spot = @(x, y, z) 7 * gaussian(x, y, z, truth(1:3), truth(4:6));
    [PX, PY, PZ] = support.pyramid(18:0.15:22, -6:0.6:6, -8:0.8:8);
    for given = {spot(X, Y, Z), x, z, y; shuffled(spot(X, Y, Z)), shuffled(X), shuffled(Z), shuffled(Y)
                 1i * spot(PX, PY, PZ), PX, PZ, PY}'
        m = tui.measure(given{1:3}, 'MediumY', given{4}, 'Points', [0, 0, 20e-3]);
        support.record('a point in a volume: errors of place and width, mm', 1e3 * [m.Position, m.Width] - truth);
        verifyEqual(testCase, 1e3 * [m.Position, m.Width], truth, 'AbsTol', 0.005);
        verifyEqual(testCase, m.Peak, 7, 'AbsTol', 0.02);
    end
    near = [0, 0, 20; 1, -1, 20; 0, 2.8, 20] * 1e-3;
    [id, message] = support.warned(@() tui.measure(spot(X, Y, Z), x, z, 'Y', y, 'Points', near(1:2, :)));
    verifyEqual(testCase, {id, message(1:14)}, {'TUI:samePeak', 'Points 1 and 2'});
    [id, ~, m] = support.warned(@() tui.measure(spot(X, Y, Z), x, z, 'Y', y, 'Points', near(3, :)));
    verifyEqual(testCase, {id, [m.Position, m.Width, m.Peak]}, {'TUI:noPeak', NaN(1, 7)});

    % A slice has its own place and no width across itself, and a point that is far from it has no peak.
    [id, ~, m] = support.warned(@() tui.measure(spot(x, y(9), z'), x, z, 'Y', y(9), 'Points', near([1, 3], :)));
    verifyEqual(testCase, id, 'TUI:noPeak');
    verifyEqual(testCase, 1e3 * [m.Position, m.Width], [0.33, 1e3 * y(9), 20.07, 1, NaN, 0.6; NaN(1, 6)], ...
                'AbsTol', 0.005);
    for apex = {[], [5, -0.41, 0] * 1e-3}
        m = tui.measure(spot(0, Y(:, 1, :), Z(:, 1, :)), 0, z, 'Y', y, 'Points', near(1, :), 'Apex', apex{1});
        verifyEqual(testCase, 1e3 * [m.Position, m.Width], [0, -0.41, 20.07, NaN, 1.5, 0.6], 'AbsTol', 0.005);
    end
end

function testWidthsAlongABeamInAVolume(testCase)
    [X, Y, Z, x, y, z] = unevenGrid();
    along = [3, 4, 12] / 13;
    across = [4, 0, -1] / sqrt(17);
    own = [X(:), Y(:), Z(:) - 20e-3] * [across; cross(along, across); along]';
    volume = reshape(gaussian(own(:, 1), own(:, 2), own(:, 3), [0, 0, 0], [1.2, 1.6, 0.9]), size(X));
    m = tui.measure(volume, x, z, 'MediumY', y, 'Points', [0, 0, 20e-3], 'Apex', [0, 0, 20e-3] - 0.02 * along);
    verifyEqual(testCase, 1e3 * [m.Position, m.Width], [0, 0, 20, 1.2, 1.6, 0.9], 'AbsTol', 0.005);
end

function testRegionsInAVolume(testCase)
    [X, Y, Z, x, y, z] = unevenGrid();
    sphere = [0.2, -0.3, 20, 0.93] * 1e-3;
    radii = sqrt((X - sphere(1)).^2 + (Y - sphere(2)).^2 + (Z - sphere(3)).^2) / sphere(4);
    % Only the sphere and the shell of its volume have the values that give 20 dB.
    volume = 100 - 99.9 * (radii <= 1) - 99 * (radii >= 1.2 & radii.^3 <= 1.2^3 + 1);
    for region = {{'Inside', sphere}, {'Inside', radii <= 1, 'Outside', volume == 1}}
        m = tui.measure(volume, x, z, 'MediumY', y, region{1}{:});
        verifyEqual(testCase, [m.Contrast, m.GCNR], [-20, 1], 'AbsTol', 1e-9);
    end
    % Off its centre, a slice cuts a smaller circle from the sphere.
    m = tui.measure(1 - 0.9 * (radii(:, :, 11) <= 1), x, z, 'MediumY', y(11), 'Inside', sphere);
    verifyEqual(testCase, [m.Contrast, m.GCNR], [-20, 1], 'AbsTol', 1e-9);
    % Out to half its radius, a pyramid has half of its voxels but an eighth of its volume.
    [X, Y, Z] = support.pyramid(0.5:40, -25:10:25, -20:10:20);
    m = tui.measure(1 + 2 * (X < 0 & X.^2 + Y.^2 + Z.^2 < 20e-3^2), X, Z, 'Y', Y, 'Inside', X < 0, 'Outside', X > 0);
    verifyEqual(testCase, [m.Contrast, m.GCNR], [10 * log10(2), 1 / 8], 'AbsTol', 0.01);
end

function testABadVolume(testCase)
    [X, ~, ~, x, y, z] = unevenGrid();
    good = {abs(X), x, z, 'MediumY', y};
    cases = {{abs(X), x, z, 'Points', [0, 0, 0.02]}, 'TUI:size', {'MediumY'}
             {abs(X(:, :, 1)), x, z, 'Points', [0, 0, 0.02]}, 'TUI:size', {'Points', 'MediumY'}
             {abs(X), z, x, 'Y', y, 'Points', [0, 0, 0.02]}, 'TUI:size', {'[2 1 3 4]'}
             [good, {'Points', [0, 0.02]}], 'TUI:size', {'Points', '[x y z]'}
             [good, {'Points', [0, 0.02, 0]}], 'TUI:value', {'no pixel', '[0 0.02 0]'}
             [good, {'Inside', [0, 0.02, 1e-3]}], 'TUI:size', {'Inside', '4 values'}
             [good, {'Inside', X(:, :, 1) > 0, 'Outside', X < 0}], 'TUI:size', {'Inside', '21x23x19'}
             [good, {'Inside', X}], 'TUI:value', {'[x y z radius]'}
             [good, {'Points', [0, 0, 0.02], 'Apex', [0, 0]}], 'TUI:size', {'Apex', '3 values'}};
    for row = cases'
        support.refuses(testCase, @() tui.measure(row{1}{:}), row{2}, row{3}{:});
    end
end
