function [models, passed] = vesselSpectra(spectra, profiles, broadening, tops)
    % VESSELSPECTRA  [bins, tops, profiles]: what BLOODSPECTRA's data would be for each top speed and profile.
    %   Each speed is spread by BROADENING times itself. PASSED is the share of the echo that lies in those bins.

    [window, bins] = deal(spectra.window, numel(spectra.isUsed));
    % The transform of the correlation at each lag brings in aliasing and the window.
    steps = 32 * (0:numel(window) - 1)' * abs(tops);
    before = floor(steps(:));
    isHeld = any(profiles, 2);
    phases = 2 * pi / 32 * (0:max(before) + 1)' * (find(isHeld)' - 1) / (size(profiles, 1) - 1);
    table = exp(1i * phases - (broadening * phases).^2 / 2) * profiles(isHeld, :);
    correlation = table(before + 1, :) .* (before + 1 - steps(:)) + table(before + 2, :) .* (steps(:) - before);
    correlation = reshape(correlation, numel(window), numel(tops), []);
    correlation(:, tops < 0, :) = conj(correlation(:, tops < 0, :));
    overlap = conv(window, window) / (window' * window);
    models = fft(correlation .* overlap(numel(window):end), bins, 1);
    models = max(0, 2 * real(models(spectra.isUsed, :, :)) - 1);
    passed = sum(models, 1) / bins;
    models = models ./ max(mean(models, 1), realmin) + spectra.pedestal;
end
