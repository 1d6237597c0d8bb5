function Setup = withPulses(Setup, shots, echoes, given, caller)
    % WITHPULSES  Give Setup the frequency to image at, and the gains that undo inverted pulses.
    %   SHOTS are the transmits of a frame, ECHOES() reads that frame, and GIVEN has the user's own settings.

    [transmitted, own] = deal(shots.Frequency(1), tui.internal.field(given, 'CenterFrequency', []));
    if isnumeric(own) && isscalar(own)
        isHarmonic = transmitted > 0 && own > 1.5 * transmitted;
    elseif transmitted > 0
        isHarmonic = holdsHarmonic(shots, echoes);
    else
        [power, frequencies] = echoSpectrum(echoes(), shots);
        % The mean frequency of the stronger half of the spectrum.
        power(frequencies <= 0) = 0;
        power(power < max(power) / 4) = 0;
        [transmitted, isHarmonic] = deal(sum(power .* frequencies) / sum(power), false);
        tui.internal.warn('TUI:assumed', ['%s: the file has no centre frequency, so Setup has %.4g MHz from the ', ...
                                          'echoes. Velocities scale with it. Give ''Fc'' if you know it.'], caller, ...
                          transmitted / 1e6);
    end
    Setup.CenterFrequency = transmitted * (1 + isHarmonic);
    % The second harmonic of an inverted pulse is not inverted.
    gains = (shots.Heard .* sign(sum(shots.Drives, 2)).^(1 + isHarmonic))';
    if any(diff(gains))
        Setup.TransmitGain = gains * gains(1);
    end
end

function holds = holdsHarmonic(shots, echoes)
    % Whether the sequence images the second harmonic. The sampling alone does not say so: a Verasonics listens at a
    % quarter of its sampling rate, whatever it transmits. Frequencies here are multiples of the one transmitted.
    [band, edges] = deal(shots.Band(1) / shots.Frequency(1), sampledBand(shots) / shots.Frequency(1));
    fired = sign(sum(shots.Drives, 2));
    kinds = tui.internal.sequence.kindsOf(shots.Delays, shots.Channels, shots.Start);
    pairs = intersect(kinds(fired > 0), kinds(fired < 0));
    isInverted = ~isempty(pairs) && band >= 1.5;
    if shots.Cancels(1) || (isInverted && abs(band - 2) < 0.25)
        holds = true;
    elseif edges(1) > 1.9 || edges(2) < 2.1
        holds = false;
    elseif edges(1) > 1.25
        % The scanner's filter has left nothing else.
        holds = true;
    else
        traces = echoes();
        if isInverted
            adding = single((kinds == pairs(:)') .* shots.Heard);
            traces = reshape(single(reshape(traces, [], numel(kinds))) * adding, size(traces, 1), []);
        end
        [power, frequencies] = echoSpectrum(traces, shots);
        near = @(multiple) abs(frequencies / shots.Frequency(1) - multiple) < 0.4;
        % Noise is taken to be white, and the echoes to leave a quarter of the band to it.
        levels = sort(conv(power, ones(ceil(numel(power) / 16), 1), 'valid')) / ceil(numel(power) / 16);
        noise = levels(ceil(end / 4));
        echo = @(multiple) sum(max(power(near(multiple)) - noise, 0));
        holds = echo(2) > max(2 * echo(1), noise * nnz(near(2)));
    end
end

function edges = sampledBand(shots)
    % The frequencies that the samples tell apart. For RF that is the Nyquist zone that the scanner listened in.
    [band, half] = deal(shots.Band(1), shots.Rate(1) / 2);
    if shots.IsIq(1)
        edges = band + [-half, half];
    else
        edges = half * (floor(band / half) + [0, 1]);
    end
end

function [power, frequencies] = echoSpectrum(traces, shots)
    % The mean power of some of the traces, at rising frequencies over the band that was sampled.
    [count, edges] = deal(size(traces, 1), sampledBand(shots));
    traces = double(traces(:, 1:2 * floor(end / 512) + 1:end));
    if ~shots.IsIq(1)
        traces = traces - mean(traces, 1);
    end
    power = mean(abs(fft(traces .* sin(pi * ((1:count)' - 0.5) / count), [], 1)).^2, 2);
    % Each bin stands for one frequency in every stretch that is as wide as the sampling rate.
    offsets = (0:count - 1)' / count * shots.Rate(1) + shots.IsIq(1) * shots.Band(1);
    [frequencies, order] = sort(edges(1) + mod(offsets - edges(1), shots.Rate(1)));
    inside = frequencies <= edges(2);
    [power, frequencies] = deal(power(order(inside)), frequencies(inside));
end
