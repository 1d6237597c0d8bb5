function judge_orders(seeds)
    % JUDGE_ORDERS  Count how often the clutter filter's own order is within 2 dB of the best fixed one.
    %   It needs matlab and matlab/tests on the path. support.examineOrder draws a moving head from each of SEEDS.

    losses = zeros(size(seeds));
    for k = 1:numel(seeds)
        [losses(k), contrast, order, id, what] = support.examineOrder(seeds(k));
        fprintf('%4d: %s: order %2d gives %4.1f dB, and loses %4.1f %s\n', seeds(k), what, order, contrast, ...
                losses(k), id);
    end
    fprintf('%d of %d lose under 2 dB. The median is %.1f dB, and the worst %.1f.\n', nnz(losses < 2), ...
            numel(losses), median(losses), max(losses));
end
