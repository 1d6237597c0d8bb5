function shots = shotsOf(w)
    % SHOTSOF  The shots of a workspace of SUPPORT.SCRIPT in SI units, with Data as [samples, elements, frames].
    %   The frames are oldest first, and the phase of IQ counts from the first sample.

    f0 = 1e6 * w.Trans.frequency;
    frames = circshift(1:size(w.RcvData{1}, 3), -w.Resource.RcvBuffer.lastFrame);
    for k = numel(w.TX):-1:1
        receive = w.Receive(k);
        data = single(w.RcvData{1}(receive.startSample:receive.endSample, w.Trans.Connector, frames));
        if receive.quadDecim > 1
            % Q is sampled a quarter of a period after I.
            count = size(data, 1) / 2;
            late = exp(-2i * pi * ifftshift(-count / 2:count / 2 - 1)' / count / (2 * receive.quadDecim));
            data = complex(data(1:2:end, :, :), -real(ifft(fft(data(2:2:end, :, :)) .* late)));
        end
        shots(k) = struct('Data', data, 'Delays', w.TX(k).Delay / f0, 'Apod', w.TX(k).Apod, ...
                          'Polarity', w.TW(k).Parameters(4), 'Hz', 1e6 * w.TW(k).Parameters(1), ...
                          'Listen', 1e6 * receive.demodFrequency, ...
                          'Fs', 1e6 * receive.decimSampleRate / receive.quadDecim^2, ...
                          'Start', 2 * receive.startDepth / f0, 'Peak', w.TW(k).peak / f0, ...
                          'Lens', 2 * w.Trans.lensCorrection / f0, 'Wait', 1e-6 * w.SeqControl(2 + k).argument);
    end
end
