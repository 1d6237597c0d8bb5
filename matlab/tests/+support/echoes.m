function rf = echoes(outTimes, backTimes, outGains, backGains, samples)
    % ECHOES  RF at 10 MHz from time 0, of 2.5 MHz pulses from point scatterers.
    %   Times and gains are one-way: [scatterers, transmits] out, and [scatterers, elements] back.

    fine = 80e6;
    count = 8 * (samples + 32);
    lag = ifftshift((0:count - 1)' - count / 2) / fine;
    pulse = fft(exp(-0.5 * (lag / 0.24e-6).^2) .* cos(2 * pi * 2.5e6 * lag));
    elements = size(backTimes, 2);
    receiver = repmat(1:elements, size(backTimes, 1), 1);
    rf = zeros(samples, elements, size(outTimes, 2));
    for t = 1:size(outTimes, 2)
        at = min((outTimes(:, t) + backTimes) * fine, count - 100);
        gain = outGains(:, t) .* backGains;
        before = floor(at(:));
        after = at(:) - before;
        spikes = accumarray([before + 1, receiver(:); before + 2, receiver(:)], ...
                            [gain(:) .* (1 - after); gain(:) .* after], [count, elements]);
        traces = real(ifft(fft(spikes) .* pulse));
        rf(:, :, t) = traces(1:8:8 * samples, :);
    end
end
