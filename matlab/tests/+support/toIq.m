function iq = toIq(s, frequency)
    % TOIQ  A scene's analytic signal, mixed down by FREQUENCY, with no band filter.

    samples = size(s.RfData, 1);
    time = s.Setup.StartTime + (0:samples - 1)' / s.Setup.SamplingFrequency;
    iq = cell(1, size(s.RfData(:, :, :), 3));
    for k = 1:numel(iq)
        spectrum = fft(double(s.RfData(:, :, k)), 2 * samples);
        analytic = ifft(spectrum(1:samples, :), 2 * samples);
        iq{k} = analytic(1:samples, :) .* (2 * exp(-2i * pi * frequency * time));
    end
    iq = reshape([iq{:}], size(s.RfData));
end
