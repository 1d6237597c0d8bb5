function [models, passed] = vesselSpectra(spectra, profiles, broadening, tops)
    % VESSELSPECTRA  [bins, tops, profiles]: what BLOODSPECTRA's data would be for each top speed and profile.
    %   Each speed is spread by BROADENING times itself. PASSED is the share of the echo that lies in those bins.

    [window, bins] = deal(spectra.window, numel(spectra.isUsed));
    % The transform of the correlation at each lag brings in aliasing and the window.
    steps = 32 * (0:numel(window) - 1)' * abs(tops);
    before = floor(steps(:));
    isHeld = any(profiles, 2);
    % Each phase is a whole number of ticks, of which a turn has PERIOD.
    [ticks, period] = deal((0:max(before) + 1)' * (find(isHeld)' - 1), 32 * (size(profiles, 1) - 1));
    carrier = exp(2i * pi * (0:period - 1)' / period);
    carrier = reshape(carrier(ticks - period * floor(ticks / period) + 1), size(ticks));
    table = (carrier .* exp(-2 * (pi * broadening / period)^2 * ticks.^2)) * profiles(isHeld, :);
    correlation = table(before + 1, :) .* (before + 1 - steps(:)) + table(before + 2, :) .* (steps(:) - before);
    correlation = reshape(correlation, numel(window), numel(tops), []);
    correlation(:, tops < 0, :) = conj(correlation(:, tops < 0, :));
    overlap = conv(window, window) / (window' * window);
    models = fft(correlation .* overlap(numel(window):end), bins, 1);
    models = max(0, 2 * real(models(spectra.isUsed, :, :)) - 1);
    passed = sum(models, 1) / bins;
    models = models ./ max(mean(models, 1), realmin) + spectra.pedestal;
end
