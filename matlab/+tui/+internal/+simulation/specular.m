function [times, places] = specular(out, back, shape)
    % SPECULAR  The least time by way of a face, for one wave and every receiver, and where on the face that is.
    %   The face is an even grid of SHAPE points, at least 3 each way. OUT is the wave's time to each, [points, 1], and
    %   BACK that from each to each receiver, [points, receivers]. TIMES is a column. PLACES has a row of two
    %   subscripts for each receiver, which are not whole. They are outside 2 to SHAPE - 1 if the echo is off the grid.

    pages = (0:size(back, 2) - 1)' * prod(shape);
    both = @(at) reshape(out(at), size(at)) + reshape(back(at + pages), size(at));
    [right, down] = ndgrid(-1:1);
    [right, down] = deal(right(:)', down(:)');
    inner = @(i, j) min(max(i, 2), shape(1) - 1) + shape(1) * (min(max(j, 2), shape(2) - 1) - 1);

    % The best of a coarse grid, and then of ever nearer neighbours.
    stride = 2^max(0, nextpow2(max(shape) / 20));
    [i, j] = ndgrid(2:stride:shape(1) - 1, 2:stride:shape(2) - 1);
    coarse = inner(i(:), j(:));
    [~, best] = min(out(coarse) + back(coarse, :), [], 1);
    [i, j] = ind2sub(shape, reshape(coarse(best), [], 1));
    for step = 2.^(log2(stride) - 1:-1:0)
        near = inner(i + step * right, j + step * down);
        [~, best] = min(both(near), [], 2);
        [i, j] = ind2sub(shape, near((1:numel(i))' + numel(i) * (best - 1)));
    end

    % The foot of the paraboloid through that point and its neighbours.
    near = both(inner(i, j) + right + shape(1) * down);
    slope = [near(:, 6) - near(:, 4), near(:, 8) - near(:, 2)] / 2;
    bend = [near(:, 4) + near(:, 6), near(:, 2) + near(:, 8)] - 2 * near(:, 5);
    twist = near(:, [1, 3, 7, 9]) * [1; -1; -1; 1] / 4;
    shift = (twist .* fliplr(slope) - fliplr(bend) .* slope) ./ max(prod(bend, 2) - twist.^2, realmin);
    shift = max(-1.5, min(1.5, shift));
    times = near(:, 5) + sum(shift .* (slope + bend .* shift / 2), 2) + twist .* prod(shift, 2);
    places = [i, j] + shift;
end
