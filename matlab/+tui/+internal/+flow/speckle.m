function measured = speckle(samples, places, slant)
    % SPECKLE  What the likeness of neighbouring pixels says of the blood's echo.
    %   SAMPLES is [frames, pixels], with no tissue, and frames of zeros are left out. PLACES has their rows [x z] or
    %   [x y z] in wavelengths. The vessel runs at SLANT to z, on any side. MEASURED has
    %
    %     shift        The echo's mean frequency over the nominal one, or 1 if the pixels do not say.
    %     broadening   The standard deviation of one speed's spectrum over its mean, or NaN.
    %     unevenness   The share of the pixels' covariance that does not depend on the step between them alone. Blood
    %                  has next to none. A filter that takes a pattern out of the image leaves much.
    %     chance       How much of that is to be expected of so few speckles.
    %     travel       The least that the speckle moves along the beam from frame to frame, in turns of the echo's
    %                  phase. It is coarse, but unlike the phase it does not alias.

    % An upright slice of a volume is a plane.
    if size(places, 2) == 3
        places(:, find(all(places(:, 1:2) == places(1, 1:2), 1), 1, 'last')) = [];
    end
    samples = samples(any(samples, 2), :);
    edges = round(linspace(0, size(samples, 1), 9));
    [parts, lagged] = deal(zeros(size(samples, 2)^2, 8));
    for k = 1:8
        part = samples(edges(k) + 1:edges(k + 1), :);
        parts(:, k) = reshape(part' * part, [], 1);
        lagged(:, k) = reshape(part(1:end - 1, :)' * part(2:end, :), [], 1);
    end
    products = reshape(sum(parts, 2), size(samples, 2), []);
    energies = sqrt(real(diag(products))) * sqrt(real(diag(products)))';
    [from, to] = ndgrid(1:size(places, 1));
    steps = places(to, :) - places(from, :);
    [measured.shift, measured.broadening, course] = echoOf(products, energies, steps, places, slant, size(samples, 1));
    [measured.unevenness, measured.chance] = unevennessOf(parts, energies(:), steps);
    measured.travel = 0;
    if measured.broadening > 0.01
        % Leaving out each eighth of the frames in turn gives the standard deviation.
        travels = arrayfun(@(k) slopeOf(sum(lagged, 2) - lagged(:, k), 4 * pi * steps) * course', 1:8) / ...
            (2 * pi * measured.broadening^2);
        measured.travel = max(0, abs(mean(travels)) - 2.5 * sqrt(7) * std(travels, 1));
    end
end

function slope = slopeOf(lagged, steps)
    % A frame later, a pixel's speckle is more like its neighbour's downstream than upstream. For a Gaussian spot the
    % log of that ratio is twice the step, times the spot's form, times the way that the blood went.
    ahead = abs(lagged);
    behind = reshape(reshape(ahead, sqrt(numel(ahead)), []).', [], 1);
    weights = min(ahead, behind) / max(max(ahead), realmin);
    slope = (pinv(weights .* steps) * (weights .* log((ahead + realmin) ./ (behind + realmin)) / 2))';
end

function [unevenness, chance] = unevennessOf(parts, energies, steps)
    % Each column of PARTS is the covariance over an eighth of the frames.
    apart = tui.internal.flow.lengths(steps);
    [~, ~, groups] = unique(round(4.1 * steps / min([apart(apart > 0); 1])), 'rows');
    sums = sparse(groups, 1:numel(groups), 1);
    even = (sums * parts) ./ max(sums * energies, realmin);
    rests = parts - even(groups, :) .* energies;
    whole = max(norm(sum(parts, 2)), realmin);
    [unevenness, chance] = deal(norm(sum(rests, 2)) / whole, norm(rests - mean(rests, 2), 'fro') / whole);
end

function [shift, broadening, course] = echoOf(products, energies, steps, places, slant, frames)
    % COURSE is the vessel's direction, with a z of 1.
    alike = abs(products(:)) > 0.3 * energies(:) & any(steps, 2);
    [shift, broadening, course] = deal(1, NaN, []);
    if ~any(alike)
        return
    end
    % Steps are in radians of the nominal echo's phase.
    [steps, correlations] = deal(4 * pi * steps(alike, :), products(alike) ./ energies(alike));
    weights = abs(correlations).^2 .* energies(alike) / max(energies(:));

    % Blood loses its correlation over time as its speckle does along the vessel, so a Gaussian is fitted to that.
    [first, second] = find(triu(ones(size(steps, 2))));
    termsOf = @(steps) (1 + (first ~= second)') .* (steps(:, first) .* steps(:, second));
    terms = weights .* termsOf(steps);
    if rank(terms, 1e-4 * norm(terms)) < numel(first)
        return
    end
    losses = -2 * weights .* log(abs(correlations));
    % Noise that differs from pixel to pixel takes the same share off every correlation.
    if rank([terms, weights], 1e-4 * norm(terms)) > numel(first)
        form = [terms, weights] \ losses;
        losses = losses - weights * max(0, form(end));
    end
    form = terms \ losses;
    % Across a thin vessel the speckle stays alike, so the side on which it falls fastest is the vessel's.
    [sides, bearings] = deal([-1; 1], (-4:4) * 0.2);
    guesses = [sin(bearings); cos(bearings)];
    if size(steps, 2) == 3
        sides = [cos((1:24)' * pi / 12), sin((1:24)' * pi / 12)];
        % Voxels are often too coarse to tell the echo's bearing. It lies between a plane wave's and a diverging one's.
        guesses = 3 * mean(places, 1)' / max(norm(mean(places, 1)), realmin) + [0; 0; 1];
        [across, aside] = ndgrid((-2:2) * 0.2);
        guesses = guesses / norm(guesses) + [across(:), aside(:), 0 * across(:)]';
        guesses = guesses ./ sqrt(sum(guesses.^2, 1));
    end
    courses = [tan(slant) * sides, ones(size(sides, 1), 1)];
    [steepest, side] = max(termsOf(courses) * form);
    [broadening, course] = deal(sqrt(max(0, steepest)), courses(side, :));

    % The phase from pixel to pixel gives the echo's wave vector, unless the frames have lost their carrier.
    spread = @(phases) norm(weights .* phases) / norm(weights);
    if spread(angle(correlations)) < 3 / sqrt(frames) + 0.01
        return
    end
    % Low frequencies stay alike over a longer step, so short steps tell the mean frequency best.
    weights = weights ./ sum(steps.^2, 2);
    [lengths, doubts] = deal([]);
    for k = 1:size(guesses, 2)
        vector = guesses(:, k);
        left = @(vector) angle(correlations .* exp(-1i * steps * vector));
        for pass = 1:4
            vector = vector + (weights .* steps) \ (weights .* left(vector));
        end
        if spread(left(vector)) < 0.3 && norm(vector) > 0.7 && norm(vector) < 1.1
            lengths(end + 1) = norm(vector); %#ok<AGROW>
            doubts(end + 1) = norm(vector - mean(guesses, 2)); %#ok<AGROW>
        end
    end
    % Coarse pixels allow several. In a plane the least correction is the safe one, and in a volume the likeliest beam.
    if size(steps, 2) == 2
        doubts = abs(lengths - 1);
    end
    if ~isempty(lengths)
        [~, least] = min(doubts);
        shift = lengths(least);
    end
end
