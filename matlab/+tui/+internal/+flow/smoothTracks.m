function [paths, steps] = smoothTracks(places, frames, counts, span)
    % SMOOTHTRACKS  Each bubble's place, and its step in a frame, from a straight line through SPAN of its track's.
    %   The rows hold one track after another, of COUNTS bubbles each. An empty SPAN is chosen for each track, and the
    %   line then bends where the track clearly does.

    lasts = cumsum(counts);
    firsts = lasts - counts + 1;
    track = reshape(repelem(1:numel(counts), counts(:)'), [], 1);
    jitter = Inf(size(counts));
    if isempty(span)
        [jitter, speeds] = measured(places, frames, track, firsts, lasts);
        % The slope through n points has the error jitter * sqrt(12 / n^3).
        span = min(51, max(5, ceil((1200 * jitter.^2 ./ speeds.^2).^(1 / 3))));
    end
    % Near a track's end the line is moved in, and not cut short.
    span = min(max(span, 2), counts);
    from = min(max((1:numel(track))' - floor(span(track) / 2), firsts(track)), lasts(track) - span(track) + 1);
    [paths, steps] = fitted(places, frames, from, span(track), jitter(track));
end

function [jitter, speeds] = measured(places, frames, track, firsts, lasts)
    % Each track's rms jitter, and its step in a frame.
    rows = find(track(4:end) == track(1:end - 3));
    rows = rows(:);
    [t, third, gain] = deal([frames(rows), frames(rows + 1), frames(rows + 2), frames(rows + 3)], 0, 0);
    % A third divided difference is blind to a steady bend, which is no jitter.
    for k = 1:4
        weight = 1 ./ prod(t(:, k) - t(:, (1:4) ~= k), 2);
        [third, gain] = deal(third + weight .* (places(rows + k - 1, :) - places(rows, :)), gain + weight.^2);
    end
    samples = accumarray(track(rows), 1, size(firsts));
    meanOf = @(values) accumarray(track(rows), values, size(firsts)) ./ max(samples, 1);
    squares = sum(third.^2, 2) ./ gain;
    % A short track's own few samples may show far too little, so the usual jitter counts as four more.
    jitter = sqrt((samples .* meanOf(squares) + 4 * median([squares; 0]) / log(2)) ./ (samples + 4));
    % The ends of a track that turns back are close, so its chords count too, less twice what jitter adds to them.
    chords = meanOf((sum((places(rows + 3, :) - places(rows, :)).^2, 2) - 4 * jitter(track(rows)).^2) ./ ...
                    (t(:, 4) - t(:, 1)).^2);
    whole = tui.internal.flow.lengths(places(lasts, :) - places(firsts, :)) ./ (frames(lasts) - frames(firsts));
    speeds = max(whole, sqrt(max(chords, 0)));
end

function [paths, steps] = fitted(places, frames, from, spans, jitter)
    % Sums are taken about each bubble's own place and frame, which keeps their digits. Some rows at a time stay in the
    % cache, and those of like spans go together.
    [paths, steps] = deal(zeros(size(places)));
    [~, order] = sort(spans);
    for first = 1:8192:numel(frames)
        own = order(first:min(first + 8191, numel(frames)));
        [n, start, moment, here] = deal(spans(own), from(own), frames(own), places(own, :));
        [t, t2, t3, t4, p, tp, t2p] = deal(0);
        for k = 0:max(n) - 1
            % Beyond its span a row takes itself, which adds nothing.
            other = own + (k < n) .* (start + k - own);
            lag = frames(other) - moment;
            shift = places(other, :) - here;
            square = lag .* lag;
            [t, t2, t3, t4] = deal(t + lag, t2 + square, t3 + square .* lag, t4 + square .* square);
            [p, tp, t2p] = deal(p + shift, tp + lag .* shift, t2p + square .* shift);
        end
        slope = (n .* tp - t .* p) ./ (n .* t2 - t.^2);
        % The parabola adds a multiple of lag^2 - tilt * lag - offset, which is what no line can fit of lag^2.
        tilt = (n .* t3 - t .* t2) ./ (n .* t2 - t.^2);
        offset = (t2 - tilt .* t) ./ n;
        energy = max(t4 - tilt .* t3 - offset .* t2, eps);
        bend = (t2p - tilt .* tp - offset .* p) ./ energy;
        % It fades in from three standard errors, under which it would only add jitter.
        bend = bend .* max(0, 1 - 9 * jitter(own).^2 ./ (energy .* sum(bend.^2, 2))) .* (n > 2);
        steps(own, :) = slope - tilt .* bend;
        paths(own, :) = here + (p - slope .* t) ./ n - offset .* bend;
    end
end
