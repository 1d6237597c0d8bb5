function image = beamform(s, facing)
    % BEAMFORM  The complex image of a scene's one frame, by the formula in docs/reference/method.md.
    %   It is in double, evaluates the band filter at every exact delay, and shares no code with the back ends.
    %   FACING is each element's angle from the z axis. A scene of focused beams has IsFocused. For a volume, see
    %   ORACLE.VOLUMERAYS.

    if nargin < 2
        facing = 0;
    end
    isVolume = isfield(s.Setup, 'ElementY');
    if isVolume
        [times, weights, leans, shape] = oracle.volumeRays(s);
    else
        [times, angles, ~, inBone] = oracle.travel(s, facing);
        [weights, shape] = deal(oracle.weigh(s, angles - facing, inBone), size(oracle.pixels(s)));
    end
    if isVolume && isfield(s.Setup, 'TransmitDelays')
        [outTimes, outWeights] = oracle.volumeFront(s, times, leans);
    elseif oracle.field(s, 'IsFocused', false)
        [outTimes, outWeights] = oracle.focusedBeam(s, times);
    elseif isfield(s.Setup, 'TransmitDelays')
        outTimes = min(permute(times, [1, 3, 2]) + permute(s.Setup.TransmitDelays, [3, 1, 2]), [], 3);
        outWeights = oracle.beam(s, times, outTimes);
    else
        firing = oracle.field(s.Setup, 'TransmitElement', 1:numel(s.ElementX));
        [outTimes, outWeights] = deal(times(:, firing), weights(:, firing));
    end
    image = zeros(size(times, 1), 1);
    for t = 1:size(outTimes, 2)
        echoes = analytic(s.Setup, double(s.RfData(:, :, t)), outTimes(:, t) + times);
        image = image + outWeights(:, t) .* sum(weights .* echoes, 2);
    end
    image = reshape(image, shape);
end

function values = analytic(setup, traces, times)
    % The band-limited analytic signal of each column of TRACES, at the same column of TIMES.
    [fs, fc] = deal(setup.SamplingFrequency, setup.CenterFrequency);
    [samples, receivers] = size(traces);
    origin = oracle.field(setup, 'StartTime', 0);
    if isreal(traces)
        [clearance, gain, mixer] = deal(abs(2 * fc - round(2 * fc / fs) * fs), 2, fc);
    else
        [clearance, gain, mixer] = deal(fs, 1, fc - oracle.field(setup, 'DemodulationFrequency', fc));
    end
    band = min(oracle.field(setup, 'Bandwidth', 1) * fc, clearance / 1.4);
    place = (times - origin) * fs;
    hasOffset = isreal(traces) || abs(mixer - round(mixer / fs) * fs) >= 0.7 * band;
    [values, ofOnes, total, level, windows] = deal(zeros(size(times)));
    reach = ceil(4 * fs / band);
    for offset = -reach:reach
        index = floor(place) + offset;
        u = (place - index) * band / fs + 1e-30;
        window = cos(pi * u / 8).^2 .* (abs(u) < 4);
        tap = sin(pi * u) ./ (pi * u) .* window;
        held = min(max(index, 0), samples - 1);
        sample = reshape(traces(held + 1 + (0:receivers - 1) * samples), size(tap)) .* (hasOffset | index == held);
        mixed = tap .* exp(-2i * pi * mixer * (origin + index / fs));
        [values, ofOnes, total] = deal(values + mixed .* sample, ofOnes + mixed, total + tap);
        [level, windows] = deal(level + window .* sample, windows + window);
    end
    values = values - hasOffset * ofOnes .* level ./ windows;
    values = gain * values ./ total .* exp(2i * pi * fc * times) .* (place >= 0 & place <= samples - 1);
end
