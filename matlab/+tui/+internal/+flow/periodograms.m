function power = periodograms(samples, window, starts, bins, dropsMean)
    % PERIODOGRAMS  [bins, starts]: the mean over the pixels of the spectrum of each WINDOW, in FFT's order.
    %   SAMPLES is [frames, pixels], and STARTS counts from 0. Each column adds up to the mean power. With
    %   DROPSMEAN each window first loses its mean, which is still tissue.

    index = (1:numel(window))' + starts;
    % A dropped frame is all zeros, and must not count in the mean that stands for still tissue.
    isRecorded = any(samples, 2);
    weights = window .* reshape(isRecorded(index), size(index));
    totals = max(sum(weights, 1), realmin);
    power = zeros(bins, numel(starts));
    for pixel = 1:size(samples, 2)
        % The conjugate makes flow away from the probe turn forwards.
        parts = weights .* reshape(conj(samples(index, pixel)), size(index));
        if dropsMean
            parts = parts - weights .* (sum(parts, 1) ./ totals);
        end
        spectra = fft(parts, bins, 1);
        power = power + real(spectra).^2 + imag(spectra).^2;
    end
    power = power / (size(samples, 2) * bins * (window' * window));
end
