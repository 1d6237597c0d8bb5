function rf = compound(rf, fs, delays)
    % COMPOUND  The RF of delayed transmits, summed from that of every element firing alone.

    samples = size(rf, 1);
    count = 2 * samples;
    spectra = fft(double(rf), count);
    rf = zeros(samples, size(rf, 2), size(delays, 1));
    frequencies = (0:count / 2 - 1)' * fs / count;
    spectra = spectra(1:count / 2, :, :);
    for t = 1:size(delays, 1)
        shifts = permute(exp(-2i * pi * frequencies * delays(t, :)), [1, 3, 2]);
        shifts(isnan(shifts)) = 0;
        traces = 2 * real(ifft(sum(spectra .* shifts, 3), count));
        rf(:, :, t) = traces(1:samples, :);
    end
end
