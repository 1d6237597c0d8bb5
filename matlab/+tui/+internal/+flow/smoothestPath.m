function path = smoothestPath(costs, ramp)
    % SMOOTHESTPATH  A row of COSTS for each column, by Viterbi's method.
    %   A move between two rows costs their difference in RAMP, which is a column that rises.

    [back, last] = deal(numel(ramp):-1:1, costs(:, 1));
    for k = 2:size(costs, 2)
        % The cheapest way into every row, from above or from below, is a running minimum.
        upwards = cummin(last(back) + ramp(back));
        last = costs(:, k) + min(cummin(last - ramp) + ramp, upwards(back) - ramp);
        costs(:, k) = last;
    end
    path = zeros(1, size(costs, 2));
    [~, path(end)] = min(costs(:, end));
    for k = size(costs, 2) - 1:-1:1
        [~, path(k)] = min(costs(:, k) + abs(ramp - ramp(path(k + 1))));
    end
end
