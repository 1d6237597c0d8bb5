function [positions, widths, peaks] = spots(image, x, z, near)
    % SPOTS  The peak within 2 mm of each row [x z] of NEAR: its place, its width at -6 dB and its height.

    [positions, widths, peaks] = deal(zeros(size(near)), zeros(size(near, 1), 1), zeros(size(near, 1), 1));
    image = double(abs(image));
    for k = 1:size(near, 1)
        inside = abs(z(:) - near(k, 2)) <= 2e-3 & abs(x(:)' - near(k, 1)) <= 2e-3;
        [peaks(k), index] = max(image(:) .* inside(:));
        [row, column] = ind2sub(size(image), index);
        positions(k, :) = [vertex(x, image(row, :), column), vertex(z, image(:, column), row)];
        level = image(row, :) / peaks(k);
        left = find(level(1:column) < 0.5, 1, 'last') + [0, 1];
        right = find(level(column:end) < 0.5, 1) + column - [1, 2];
        widths(k) = interp1(level(right), x(right), 0.5) - interp1(level(left), x(left), 0.5);
    end
end

function place = vertex(axis, values, k)
    v = log(values(k + (-1:1)));
    place = axis(k) + (axis(k + 1) - axis(k)) * (v(1) - v(3)) / (2 * (v(1) - 2 * v(2) + v(3)));
end
