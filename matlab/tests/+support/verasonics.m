function w = verasonics(s, units, sampleMode, cycles, lensCorrection)
    % VERASONICS  The workspace that would have recorded a scene at 4 samples a period, with CYCLES in a buffer frame.
    %   The connector is scrambled, TX and Receive are in different orders, and the buffer has wrapped around.
    %   LENSCORRECTION is in wavelengths, and the scene's StartTime leaves it out if it is of type 1.

    [f0, speed] = deal(s.Setup.CenterFrequency, s.Setup.WaterSoundSpeed);
    [samples, elements, transmits, frames] = size(s.RfData);
    perMetre = 1e3 * strcmp(units, 'mm') + f0 / speed * strcmp(units, 'wavelengths');
    w.Trans = struct('frequency', f0 / 1e6, 'units', units, 'numelements', elements, ...
                     'ElementPos', [s.ElementX(:), zeros(elements, 1), s.ElementZ(:), zeros(elements, 1)] * ...
                     perMetre, ...
                     'lensCorrection', lensCorrection * speed / f0 * perMetre, ...
                     'Connector', mod(37 * (1:elements)', 128) + 1);
    w.TW = struct('type', 'parametric', 'peak', 1.7);
    delays = oracle.field(s.Setup, 'TransmitDelays', NaN(transmits, elements));
    if isfield(s.Setup, 'TransmitElement')
        delays(sub2ind(size(delays), 1:transmits, s.Setup.TransmitElement(:)')) = 0;
    end
    for t = 1:transmits
        w.TX(transmits + 1 - t) = struct('waveform', 1, 'focus', 0, 'Apod', double(~isnan(delays(t, :))), ...
                                         'Delay', max(delays(t, :), 0) * f0);
    end

    quadDecim = 2^(find(strcmp(sampleMode, {'NS200BW', 'BS100BW', 'BS50BW'})) - 1);
    kept = find(mod(0:samples - 1, 2 * quadDecim) < 2);
    startDepth = (s.Setup.StartTime * f0 + w.TW.peak) / 2 + lensCorrection * (s.Setup.ProcessingType == 1);
    [perFrame, slots] = deal(transmits * cycles, frames / cycles);
    w.RcvData = {999 * ones(perFrame * numel(kept) + 100, 128, slots, 'int16')};
    w.Resource = struct('Parameters', struct('speedOfSound', speed), 'RcvBuffer', struct('lastFrame', 1));
    for k = 1:transmits * frames
        [acquisition, slot] = deal(mod(k - 1, perFrame) + 1, mod(ceil(k / perFrame), slots) + 1);
        rows = (acquisition - 1) * numel(kept) + (1:numel(kept));
        w.RcvData{1}(rows, w.Trans.Connector, slot) = s.RfData(kept, :, k);
        index = (slot - 1) * perFrame + acquisition;
        w.Receive(index) = struct('Apod', ones(1, elements), 'startDepth', startDepth, 'bufnum', 1, 'framenum', ...
                                  slot, ...
                                  'acqNum', acquisition, 'mode', 0, 'sampleMode', sampleMode, 'quadDecim', ...
                                  quadDecim, ...
                                  'decimSampleRate', 4 * f0 / 1e6, 'startSample', rows(1), 'endSample', rows(end));
        w.Event(k) = struct('tx', transmits - mod(k - 1, transmits), 'rcv', index);
    end
    w.Event(end + 1) = struct('tx', 0, 'rcv', 0);
end
