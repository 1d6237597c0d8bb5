function figures = gridSpot(image, x, z, index, apex)
    % GRIDSPOT  [x z width width peak] of the peak at one pixel of a grid. All NaN if that pixel is no peak.

    [row, column] = ind2sub(size(image), index);
    interior = all([row, column] > 1 & [row, column] < size(image));
    if ~interior || max(max(image(row + (-1:1), column + (-1:1)))) > image(index)
        figures = NaN(1, 5);
        return
    end
    % A spline through the pixels around it is read 32 times between each two.
    [rows, columns] = deal(max(1, row - 3):min(numel(z), row + 3), max(1, column - 3):min(numel(x), column + 3));
    down = tui.internal.measurement.finer(z(row + (-1:1)));
    across = tui.internal.measurement.finer(x(column + (-1:1)));
    [byRow, byColumn] = deal(spline(z(rows), eye(numel(rows)), down), spline(x(columns), eye(numel(columns)), across));
    [peak, index] = max(reshape(byRow' * image(rows, columns) * byColumn, [], 1));
    [i, j] = ind2sub([numel(down), numel(across)], index);
    place = [across(j), down(i)];
    if isempty(apex)
        widths = [tui.internal.measurement.widthAtHalf(x, byRow(:, i)' * image(rows, :), across(j), peak), ...
                  tui.internal.measurement.widthAtHalf(z, (image(:, columns) * byColumn(:, j))', down(i), peak)];
    else
        directions = tui.internal.measurement.beamAxes(place, apex);
        pixel = [x(column + 1) - x(column), z(row + 1) - z(row)];
        width = @(way) tui.internal.measurement.widthAlong(@(at) between(image, x, z, at), place, way, ...
                                                           2 / norm(way ./ pixel), peak);
        widths = [width(directions(1, :)), width(directions(2, :))];
    end
    figures = [place, widths, peak];
end

function values = between(image, x, z, places)
    [rows, byRow] = tui.internal.measurement.splineWeights(z, places(:, 2)');
    [columns, byColumn] = tui.internal.measurement.splineWeights(x, places(:, 1)');
    values = sum((byRow' * image(rows, columns)) .* byColumn', 2);
end
