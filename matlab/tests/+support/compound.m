function rf = compound(rf, fs, delays)
    % COMPOUND  The RF of delayed transmits, summed from that of every element firing alone.

    [samples, receivers, elements] = size(rf);
    count = 2 * samples;
    spectra = cell(1, elements);
    for e = 1:elements
        spectrum = fft(single(rf(:, :, e)), count);
        spectra{e} = spectrum(1:samples, :).';
    end
    spectra = vertcat(spectra{:});
    summed = cell(1, samples);
    [firing, delays] = deal(~isnan(delays'), max(delays', -1));
    for k = 1:samples
        shifts = single(firing .* exp(-2i * pi * (k - 1) * fs / count * delays));
        summed{k} = reshape(reshape(spectra(:, k), receivers, elements) * shifts, [], 1);
    end
    rf = 2 * real(ifft([summed{:}].', count));
    rf = reshape(double(rf(1:samples, :)), samples, receivers, []);
end
