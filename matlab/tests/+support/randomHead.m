function head = randomHead(seed, arrays)
    % RANDOMHEAD  A Probe with one of the rows [alongX alongY] of ARRAYS, its Delays, a skull's Faces and a Point below.

    draws = num2cell(support.uniform([1, 20], seed));
    between = @(k, low, high) low + (high - low) * [draws{k}];
    choice = @(k, rows) rows(min(1 + floor(draws{k} * size(rows, 1)), end), :);
    [counts, pitch, frequency] = deal(choice(1, arrays), choice(2, [0.3; 0.5] * 1e-3), choice(3, (2:5)' * 1e6));
    probe = tui.probe(pitch, counts, frequency);

    cross = [0, 0; -1, 0; 1, 0; 0, -1; 0, 1; -1, -1; 1, 1; -1, 1; 1, -1];
    [waves, kind] = deal(choice(4, [1; 3; 5; 9; 0]), 'plane');
    if waves > 0
        delays = tui.planeWaves(probe, 0.12 * cross(1:waves, :));
    else
        [widths, kind] = deal(counts * pitch, 'diverging');
        delays = tui.divergingWaves(probe, [cross(1:5, :) .* widths / 2, -max(widths) * ones(5, 1)]);
    end

    [depth, thickness] = deal(between(5, 2.5e-3, 9e-3), between(6, 1.5e-3, 7e-3));
    [tilt, wedge, phase] = deal(between(7:8, -0.15, 0.15), between(9:10, -0.1, 0.1), between(11:12, 0, 2 * pi));
    sites = linspace(-12e-3, 12e-3, 41);
    % One row cannot see along y, so its skull is even that way.
    [x, y] = ndgrid(sites, sites * (counts(2) > 1));
    outer = depth + tilt(1) * x + tilt(2) * y + (x.^2 + y.^2) / (2 * between(13, 60e-3, 120e-3));
    ripple = between(14, 0, 0.1e-3) * cos(500 * x + phase(1)) .* cos(450 * y + phase(2));
    inner = outer + max(thickness + wedge(1) * x + wedge(2) * y + ripple, 0.5e-3);
    faces = struct('X', sites, 'Y', sites, 'Z', cat(3, max(outer, 0.5e-3), max(inner, 1e-3)));

    point = [between(15:16, -0.15, 0.15) .* counts * pitch, depth + thickness + between(17, 8e-3, 16e-3)];
    name = sprintf('%d x %d of %.1f mm, %d MHz, %d %s waves, %.1f mm of bone at %.1f', counts, 1e3 * pitch, ...
                   frequency / 1e6, size(delays, 1), kind, 1e3 * [thickness, depth]);
    head = struct('Name', name, 'Probe', probe, 'Delays', delays, 'Faces', faces, 'Point', point);
end
