function [arrivals, weights] = focusedBeam(s, times)
    % FOCUSEDBEAM  The time and weight of each focused beam at each pixel. TIMES are the elements'.
    %   The pulses are added about the first arrival, the last and the time halfway, each as a phasor under the envelope
    %   (1 - (t/2)^2)^2, with t in periods. The strongest sum is the beam: see docs/reference/method.md.

    [frequency, delays] = deal(s.Setup.CenterFrequency, s.Setup.TransmitDelays);
    [arrivals, weights] = deal(zeros(size(times, 1), size(delays, 1)));
    rise = @(value, from, to) sin(pi / 2 * min(max((value - from) / (to - from), 0), 1)).^2;
    for t = 1:size(delays, 1)
        on = ~isnan(delays(t, :));
        pulses = frequency * (times(:, on) + delays(t, on));
        for share = [0, 0.5, 1]
            moment = (1 - share) * min(pulses, [], 2) + share * max(pulses, [], 2);
            envelopes = max(0, 1 - (pulses - moment).^2 / 4).^2;
            [field, there] = deal(sum(envelopes .* exp(2i * pi * (pulses - moment)), 2), sum(envelopes, 2));
            weight = abs(field) / nnz(on) .* rise(abs(field) ./ there, 0.17, 0.255) .* rise(there, 3, 5);
            best = weight > weights(:, t);
            weights(best, t) = weight(best);
            arrivals(best, t) = (moment(best) + angle(field(best)) / (2 * pi)) / frequency;
        end
    end
end
