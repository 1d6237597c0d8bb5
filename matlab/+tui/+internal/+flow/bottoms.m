function [least, place, bend] = bottoms(costs)
    % BOTTOMS  The least of each column of COSTS, its PLACE between the rows, and the second difference there.

    [~, row] = min(costs(2:end - 1, :), [], 1);
    near = costs(row + size(costs, 1) * (0:numel(row) - 1) + (0:2)');
    [slope, bend] = deal((near(3, :) - near(1, :)) / 2, max([1, -2, 1] * near, eps));
    shift = max(-0.5, min(0.5, -slope ./ bend));
    [least, place] = deal(max(0, near(2, :) + shift .* (slope + shift .* bend / 2)), row + 1 + shift);
end
