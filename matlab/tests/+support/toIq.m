function iq = toIq(s, frequency)
    % TOIQ  A scene's analytic signal, mixed down by FREQUENCY, with no band filter.

    samples = size(s.RfData, 1);
    spectrum = fft(double(s.RfData), 2 * samples);
    spectrum(samples + 1:end, :, :) = 0;
    analytic = 2 * ifft(spectrum);
    time = s.Setup.StartTime + (0:samples - 1)' / s.Setup.SamplingFrequency;
    iq = analytic(1:samples, :, :) .* exp(-2i * pi * frequency * time);
end
