function flow = tube(vessel, wavelength)
    % TUBE  A vessel in a volume, as scatterers that move along it. FLOW has
    %
    %     points       Rows [x y z] that surround it.
    %     scatterers   A function of one frame that gives rows [x y z strength].
    %     bubbles      Rows [x y z frame] of its bubbles.

    arcs = [0; cumsum(sqrt(sum(diff(vessel.Path, 1, 1).^2, 2)))];
    along = linspace(0, arcs(end), ceil(4 * arcs(end) / wavelength) + 2)';
    course = bearings(spline(arcs, vessel.Path'), along);
    place = @(at, offsets) placed(course, at / along(2), vessel.Radius * offsets);

    % Three scatterers in a cubic wavelength are ten or more in a resolution cell, which makes speckle.
    section = pi * max(vessel.Radius, 1e-6)^2 / wavelength^2;
    [density, gain] = deal(vessel.Bubbles / arcs(end), 1);
    if vessel.Bubbles == 0
        density = max(3 * section, 6) / wavelength;
        % A cubic wavelength of blood scatters as one point does.
        gain = sqrt(section / (density * wavelength));
    end
    % All that will pass through the vessel is drawn at once.
    [first, last] = deal(-max(vessel.Travel), arcs(end) - min(vessel.Travel));
    if density * arcs(end) > 2^16 || density * (last - first) > 2^22
        error('TUI:tooLarge', 'tui.simulate: a vessel is too large, or its blood goes too far. Simulate less of it.');
    end
    count = floor(density * (last - first) + rand());
    [radii, turns] = deal(sqrt(rand(count, 1)), 2 * pi * rand(count, 1));
    cells = struct('start', first + (last - first) * rand(count, 1), 'pace', 1 - ~vessel.Plug * radii.^2, ...
                   'offsets', radii .* [cos(turns), sin(turns)], 'strength', gain * ones(count, 1));
    if vessel.Bubbles == 0
        cells.strength = cells.strength .* randn(count, 1);
    end

    inFrame = @(frame) present(cells, vessel.Travel(frame), vessel.Strength(frame), place, arcs(end), wavelength);
    corners = repelem([-1, -1; -1, 1; 1, -1; 1, 1], numel(along), 1);
    bubbles = cell(numel(vessel.Travel) * (vessel.Bubbles > 0), 1);
    for frame = 1:numel(bubbles)
        [rows, whole] = inFrame(frame);
        bubbles{frame} = [rows(whole, 1:3), repmat(frame, nnz(whole), 1)];
    end
    flow = struct('points', place(repmat(along, 4, 1), corners), 'scatterers', inFrame, ...
                  'bubbles', vertcat(zeros(0, 4), bubbles{:}));
end

function course = bearings(curve, along)
    % A row for each place: the axis, and two directions across it that do not twist about it.
    axis = @(at) ppval(curve, at')';
    tangents = axis(along + 1e-6) - axis(along - 1e-6);
    tangents = tangents ./ sqrt(sum(tangents.^2, 2));
    [~, least] = min(abs(tangents(1, :)));
    [normal, normals] = deal(double(1:3 == least), zeros(size(tangents)));
    for k = 1:numel(along)
        normal = normal - (normal * tangents(k, :)') * tangents(k, :);
        normal = normal / norm(normal);
        normals(k, :) = normal;
    end
    course = [axis(along), normals, cross(tangents, normals, 2)];
end

function rows = placed(course, steps, offsets)
    before = min(floor(steps), size(course, 1) - 2);
    rows = course(before + 1, :) + (steps - before) .* (course(before + 2, :) - course(before + 1, :));
    rows = rows(:, 1:3) + offsets(:, 1) .* rows(:, 4:6) + offsets(:, 2) .* rows(:, 7:9);
end

function [rows, whole] = present(cells, travel, strength, place, extent, wavelength)
    % The ends fade, so that nothing appears all at once. WHOLE says which rows are clear of them.
    at = cells.start + travel * cells.pace;
    inside = reshape(find(at > 0 & at < extent), [], 1);
    clearance = min(at(inside), extent - at(inside)) / wavelength;
    rows = [place(at(inside), cells.offsets(inside, :)), ...
            strength * cells.strength(inside) .* sin(pi / 2 * min(1, clearance)).^2];
    whole = clearance >= 1;
end
