function traces = mirrored(traces, mirror, delays, timing)
    % MIRRORED  Add the analytic echo of a face in a volume to TRACES, [samples, receivers, transmits].
    %   MIRROR is one of TUI.INTERNAL.SIMULATION.VOLUMEPHANTOM. DELAYS and TIMING are as for its ECHOES.
    %   A sheet of scatterers would take minutes. So each pair of elements has one echo, along its quickest ray, and a
    %   transmit is the sum of its elements' echoes.

    [transmits, elements] = size(delays);
    % No echo is later than one by way of the middle of the face.
    span = 2 * [min(mirror.times(:)), max(mirror.times(ceil(end / 2), :))] + [min(delays(:)), max(delays(:))];
    rows = find(timing.times >= span(1) - timing.reach & timing.times <= span(2) + timing.reach);
    if isempty(rows)
        return
    end
    % Each echo is shared between two ticks of a fine clock, and the pulse is laid over those afterwards.
    step = 1 / (24 * timing.frequency);
    ticks = (span(1) - 2 * step:step:span(2) + 2 * step)';
    % Single elements would fill the memory with their ticks, if all were taken at once.
    stride = max(1, floor(2^24 / (elements * numel(ticks))));
    lags = timing.times(rows)' - ticks;
    pulse = exp(2i * pi * timing.frequency * lags - (pi * timing.bandwidth * lags).^2 / log(16));
    % The sharing takes this much from the carrier.
    kept = (sin(pi / 24) / (pi / 24))^2;
    pulse = sparse(pulse .* (abs(lags) < timing.reach) * mirror.strength / kept);
    firing = find(any(~isnan(delays), 1));
    [times, gains] = pairs(mirror, firing);
    times = times / step;
    for first = 1:stride:transmits
        some = first:min(first + stride - 1, transmits);
        spikes = spikesOf(times, gains, (delays(some, firing) - ticks(1)) / step, numel(ticks));
        traces(rows, :, some) = traces(rows, :, some) + reshape((spikes * pulse).', numel(rows), elements, []);
    end
end

function spikes = spikesOf(times, gains, delays, count)
    % [receivers * transmits, COUNT ticks], for TIMES and DELAYS in ticks, with a column for each firing element.
    [elements, transmits] = deal(size(times, 1), size(delays, 1));
    spikes = zeros(elements, transmits, count);
    for t = 1:transmits
        firing = find(~isnan(delays(t, :)));
        for first = 1:512:numel(firing)
            some = firing(first:min(first + 511, end));
            at = min(max(times(:, some) + delays(t, some), 0), count - 2);
            index = reshape((1:elements)' + elements * floor(at), [], 1);
            late = gains(:, some) .* (at - floor(at));
            shares = accumarray([index; index + elements], [reshape(gains(:, some) - late, [], 1); late(:)], ...
                                [elements * count, 1]);
            spikes(:, t, :) = spikes(:, t, :) + reshape(shares, elements, 1, count);
        end
    end
    spikes = reshape(spikes, [], count);
end

function [times, gains] = pairs(mirror, firing)
    % The echo's time and gain, [receivers, FIRING elements]. Two elements that both fire share one ray.
    [shape, elements] = deal(mirror.shape, size(mirror.times, 2));
    order = [firing, setdiff(1:elements, firing)];
    stride = 2^max(0, nextpow2(max(shape) / 20));
    [i, j] = ndgrid(2:stride:shape(1) - 1, 2:stride:shape(2) - 1);
    coarse = mirror.times(i(:) + shape(1) * (j(:) - 1), order);
    [best, times, gains] = deal(zeros(elements, numel(firing)));
    for e = 1:numel(firing)
        [~, best(e:end, e)] = min(coarse(:, e) + coarse(:, e:end), [], 1);
    end
    [i, j, order, rays] = deal(i(:), j(:), order(:), find(best));
    for first = 1:4096:numel(rays)
        some = rays(first:min(first + 4095, end));
        [receivers, senders] = ind2sub(size(best), some);
        pages = prod(shape) * ([order(senders), order(receivers)] - 1);
        [times(some), places] = quickest(mirror, pages, i(best(some)), j(best(some)), stride);
        gains(some) = prod(gainsAt(mirror, places, pages), 2);
    end
    both = 1:numel(firing);
    times(both, :) = times(both, :) + tril(times(both, :), -1)';
    gains(both, :) = gains(both, :) + tril(gains(both, :), -1)';
    times(order, :) = times;
    gains(order, :) = gains;
end

function [times, places] = quickest(mirror, pages, i, j, stride)
    % The least time by way of the face, from subscripts I and J that are the best of a grid with a STRIDE. Each row of
    % PAGES has two elements' offsets into mirror.times. PLACES has a row of two subscripts, which are not whole.
    shape = mirror.shape;
    [right, down] = deal([-1, 0, 1, -1, 0, 1, -1, 0, 1], [-1, -1, -1, 0, 0, 0, 1, 1, 1]);
    both = @(at) reshape(mirror.times(at + pages(:, 1)) + mirror.times(at + pages(:, 2)), size(at));
    for step = 2.^(log2(stride) - 1:-1:0)
        across = min(max(i + step * (-1:1), 2), shape(1) - 1);
        along = min(max(j + step * (-1:1), 2), shape(2) - 1);
        [~, best] = min(both(across(:, right + 2) + shape(1) * (along(:, down + 2) - 1)), [], 2);
        i = min(max(i + step * right(best)', 2), shape(1) - 1);
        j = min(max(j + step * down(best)', 2), shape(2) - 1);
    end

    % The foot of the paraboloid through that point and its neighbours.
    near = both(i + shape(1) * (j - 1) + (right + shape(1) * down));
    slope = [near(:, 6) - near(:, 4), near(:, 8) - near(:, 2)] / 2;
    bend = [near(:, 4) + near(:, 6), near(:, 2) + near(:, 8)] - 2 * near(:, 5);
    twist = near(:, [1, 3, 7, 9]) * [1; -1; -1; 1] / 4;
    shift = (twist .* fliplr(slope) - fliplr(bend) .* slope) ./ max(prod(bend, 2) - twist.^2, realmin);
    shift = max(-1.5, min(1.5, shift));
    times = near(:, 5) + sum(shift .* (slope + bend .* shift / 2), 2) + twist .* prod(shift, 2);
    places = [i, j] + shift;
end

function gains = gainsAt(mirror, places, pages)
    % The gains of the elements at PAGES, between the points of the grid.
    corner = min(max(floor(places), 1), mirror.shape - 1);
    [u, v] = deal(places(:, 1) - corner(:, 1), places(:, 2) - corner(:, 2));
    index = corner(:, 1) + mirror.shape(1) * (corner(:, 2) - 1) + pages;
    row = @(index) (1 - u) .* reshape(mirror.gains(index), [], 2) + u .* reshape(mirror.gains(index + 1), [], 2);
    gains = (1 - v) .* row(index) + v .* row(index + mirror.shape(1));
end
