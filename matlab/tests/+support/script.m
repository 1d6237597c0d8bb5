function w = script(shots, frames, varargin)
    % SCRIPT  The workspace after a run of a Verasonics script, with the echoes of a point at (1, 12) mm under its lens.
    %   The probe has 32 elements and 7.6 MHz. Each of SHOTS, a cell of name-value pairs, is an event in each of FRAMES
    %   buffer frames. The point moves away at 'Velocity', and is back in its place whenever a frame begins, unless
    %   'Returns' is false. With 'Channels' 16 the probe is multiplexed. The newest frame is 'LastFrame'.

    run = tui.internal.options('script', ...
                               struct('Velocity', 0, 'Returns', true, 'Channels', 32, 'LastFrame', frames), ...
                               varargin);
    [x, f0, speed] = deal(((1:32) - 16.5) * 0.3e-3, 7.6e6, 1540);
    wiring = mod(5 * (0:31)', run.Channels) + 1;
    w.Trans = struct('frequency', f0 / 1e6, 'units', 'wavelengths', 'lensCorrection', 2.6, 'Connector', wiring, ...
                     'ElementPos', [x', zeros(32, 3)] * f0 / speed);
    if run.Channels < 32
        w.Trans.HVMux.Aperture = wiring .* ((1:32)' >= 1:17 & (1:32)' <= 16:32);
    end
    w.Resource = struct('Parameters', struct('speedOfSound', speed), 'RcvBuffer', struct('lastFrame', run.LastFrame));
    w.SeqControl = struct('command', {'jump', 'transferToHost'}, 'argument', {1, []});
    defaults = struct('Delay', zeros(1, 32), 'Fire', ones(1, 32), 'Hear', ones(1, 32), 'Aperture', [], 'Hz', 6.25e6, ...
                      'Polarity', 1, 'Listen', 6.25e6, 'Sampling', 'NS200BW', 'TGC', 1, 'Depth', 40, 'Adds', 0, ...
                      'Place', [], 'Wait', 250, 'Command', 'timeToNextAcq', 'Squared', 0, 'Periods', 100);
    [time, count] = deal(0, numel(shots));
    w.RcvData = {zeros(0, run.Channels, frames, 'int16')};
    for frame = circshift(1:frames, -run.LastFrame)
        [time, place] = deal(time * ~run.Returns, 0);
        for k = 1:count
            shot = tui.internal.options('script', defaults, shots{k});
            place = tui.internal.field(shot, 'Place', place + ~shot.Adds);
            active = 1:32;
            if ~isempty(shot.Aperture)
                active = shot.Aperture + (0:15);
            end
            w.TW(k) = struct('type', 'parametric', 'Parameters', [shot.Hz / 1e6, 0.67, 6, shot.Polarity], 'peak', 2.1);
            w.TX(k) = struct('waveform', k, 'aperture', shot.Aperture, 'Apod', shot.Fire(active), ...
                             'Delay', shot.Delay(active) * f0);
            w.SeqControl(2 + k) = struct('command', shot.Command, 'argument', shot.Wait);

            [moments, rates] = sampled(shot);
            rows = 400 * (place - 1) + (1:numel(moments));
            back = hypot(x(active) - 1e-3, 12e-3 + run.Velocity * time) / speed + 2.6 / f0;
            echo = shot.Polarity / 6 * pulses(shot.Hz * (moments + (2 * shot.Depth - 2.1) / f0 - back), ...
                                              shot.Hz * (shot.Delay(active) + back), shot.Fire(active));
            echo = 400 * shot.TGC * real(echo + shot.Squared * echo.^2 / 2) .* shot.Hear(active);
            if shot.Adds
                echo = echo + double(w.RcvData{1}(rows, wiring(active), frame));
            end
            w.RcvData{1}(rows, wiring(active), frame) = echo;

            index = (frame - 1) * count + k;
            w.Receive(index) = struct('Apod', shot.Hear(active), 'aperture', shot.Aperture, 'startDepth', ...
                                      shot.Depth, ...
                                      'endDepth', shot.Depth + 40, 'TGC', shot.TGC, 'bufnum', 1, 'framenum', frame, ...
                                      'acqNum', place, 'mode', shot.Adds, 'sampleMode', shot.Sampling, ...
                                      'decimSampleRate', rates(1) / 1e6, 'quadDecim', rates(2), ...
                                      'demodFrequency', shot.Listen / 1e6, 'startSample', rows(1), 'endSample', ...
                                      rows(end));
            w.Event(index + frame - 1) = struct('tx', k, 'rcv', index, 'seqControl', 2 + k);
            time = time + shot.Wait * 1e-6;
        end
        w.Event(frame * (count + 1)) = struct('tx', 0, 'rcv', 0, 'seqControl', 2);
    end
    w.Event(end + 1) = struct('tx', 0, 'rcv', 0, 'seqControl', 1);
end

function values = pulses(times, peaks, gains)
    % At some TIMES, the sum of analytic pulses with a row of PEAKS and GAINS. Times are in periods.
    values = zeros(size(times));
    near = find(times > min(peaks) - 12 & times < max(peaks) + 12);
    envelopes = exp((times(near) - peaks).^2 / -4.5);
    values(near) = exp(2i * pi * times(near)) .* (envelopes * (gains .* exp(-2i * pi * peaks)).');
end

function [moments, rates] = sampled(shot)
    % The times of the samples, and decimSampleRate with quadDecim. Each mode keeps some of the quarter periods.
    quarters = (0:4 * shot.Periods - 1)';
    modes = {'NS200BW', quarters, [4, 1]; 'NS200BWI', quarters(1:2:end), [4, 1]; 'BS67BW', quarters(1:3:end), [4 / 3, 1]
             'BS100BW', quarters(mod(quarters, 4) < 2), [4, 2]; 'BS50BW', quarters(mod(quarters, 8) < 2), [4, 4]
             'custom', quarters * 0.8, [5, 1]};
    [~, kept, rates] = modes{strcmp(shot.Sampling, modes(:, 1)), :};
    [moments, rates(1)] = deal(kept / (4 * shot.Listen), rates(1) * shot.Listen);
end
