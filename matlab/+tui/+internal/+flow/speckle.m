function [shift, broadening] = speckle(samples, places, slant)
    % SPECKLE  What the likeness of neighbouring pixels says of the blood's echo.
    %   SAMPLES is [frames, pixels], and PLACES has their rows [x z] or [x y z] in wavelengths. The vessel runs at SLANT
    %   to z, on any side. SHIFT is the echo's mean frequency over the nominal one, or 1 if the pixels do not say.
    %   BROADENING is the standard deviation of one speed's spectrum over its mean, or NaN.

    % An upright slice of a volume is a plane.
    if size(places, 2) == 3
        places(:, find(all(places(:, 1:2) == places(1, 1:2), 1), 1, 'last')) = [];
    end
    samples = samples - mean(samples, 1);
    products = samples' * samples;
    energies = sqrt(real(diag(products)) * real(diag(products))');
    [from, to] = ndgrid(1:size(places, 1));
    steps = places(to, :) - places(from, :);
    alike = abs(products(:)) > 0.3 * energies(:) & any(steps, 2);
    [shift, broadening] = deal(1, NaN);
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
    form = terms \ (-2 * weights .* log(abs(correlations)));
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
    broadening = sqrt(max([0; termsOf([tan(slant) * sides, ones(size(sides, 1), 1)]) * form]));

    % The phase from pixel to pixel gives the echo's wave vector, unless the frames have lost their carrier.
    spread = @(phases) norm(weights .* phases) / norm(weights);
    if spread(angle(correlations)) < 3 / sqrt(size(samples, 1)) + 0.01
        return
    end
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
