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
    for first = 1:stride:transmits
        some = first:min(first + stride - 1, transmits);
        spikes = spikesOf(mirror, (delays(some, :) - ticks(1)) / step, step, numel(ticks));
        traces(rows, :, some) = traces(rows, :, some) + reshape((spikes * pulse).', numel(rows), elements, []);
    end
end

function spikes = spikesOf(mirror, delays, step, count)
    % [receivers * transmits, COUNT ticks], for DELAYS in ticks.
    [transmits, elements] = size(delays);
    spikes = zeros(elements * transmits, count);
    for e = find(any(~isnan(delays), 1))
        [times, places] = tui.internal.simulation.specular(mirror.times(:, e), mirror.times, mirror.shape);
        gains = gainsAt(mirror, places, e) .* gainsAt(mirror, places, (1:elements)');
        fired = find(~isnan(delays(:, e)))';
        at = min(max(times / step + delays(fired, e)', 0), count - 2);
        index = (1:elements)' + elements * (fired - 1 + transmits * floor(at));
        late = gains .* (at - floor(at));
        spikes(index) = spikes(index) + gains - late;
        spikes(index + elements * transmits) = spikes(index + elements * transmits) + late;
    end
end

function gains = gainsAt(mirror, places, elements)
    corner = min(max(floor(places), 1), mirror.shape - 1);
    [u, v] = deal(places(:, 1) - corner(:, 1), places(:, 2) - corner(:, 2));
    index = corner(:, 1) + mirror.shape(1) * (corner(:, 2) - 1) + prod(mirror.shape) * (elements - 1);
    around = reshape(mirror.gains(index + [0, 1, mirror.shape(1) + [0, 1]]), [], 4);
    gains = sum(around .* [(1 - u) .* (1 - v), u .* (1 - v), (1 - u) .* v, u .* v], 2);
end
