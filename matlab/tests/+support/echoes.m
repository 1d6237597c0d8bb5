function rf = echoes(outTimes, backTimes, outGains, backGains, samples)
    % ECHOES  RF at 10 MHz from time 0, of 2.5 MHz pulses from point scatterers.
    %   Times and gains are one-way: [scatterers, transmits] out, and [scatterers, elements] back.

    fine = 80e6;
    count = 8 * (samples + 32);
    lag = ifftshift((0:count - 1)' - count / 2) / fine;
    pulse = fft(exp(-0.5 * (lag / 0.24e-6).^2) .* cos(2 * pi * 2.5e6 * lag));
    % The pulse has nothing over 10 MHz, so these bins are all of the analytic signal at that rate.
    pulse = [pulse(1); 2 * pulse(2:count / 8)] / 8;
    elements = size(backTimes, 2);
    rf = zeros(samples, elements, size(outTimes, 2));
    for t = 1:size(outTimes, 2)
        at = min((outTimes(:, t) + backTimes) * fine, count - 100);
        gain = outGains(:, t) .* backGains;
        [index, late] = deal(floor(at) + 1 + count * (0:elements - 1), gain .* (at - floor(at)));
        spikes = accumarray([index(:); index(:) + 1], [gain(:) - late(:); late(:)], [count * elements, 1]);
        spectra = fft(reshape(spikes, count, elements));
        traces = real(ifft(spectra(1:count / 8, :) .* pulse));
        rf(:, :, t) = traces(1:samples, :);
    end
end
