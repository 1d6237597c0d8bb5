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
        isWanted = outWeights(:, t) .* weights ~= 0;
        echoes = analytic(s.Setup, double(s.RfData(:, :, t)), outTimes(:, t) + times, isWanted);
        image = image + outWeights(:, t) .* sum(weights .* echoes, 2);
    end
    image = reshape(image, shape);
end

function values = analytic(setup, traces, times, isWanted)
    % The band-limited analytic signal of each column of TRACES, at the same column of TIMES. It is 0 unless ISWANTED.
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
    reach = ceil(4 * fs / band);
    offsets = -reach:reach;
    % Past its ends a trace keeps its last value, or is 0 if it can have no offset.
    index = (-reach:samples - 1 + reach)';
    held = min(max(index, 0), samples - 1);
    traces = traces(held + 1, :) .* (hasOffset | index == held);
    firsts = round(place) + 1 + (0:receivers - 1) * numel(index);
    [values, place, firsts] = deal(zeros(size(times)), place(:), firsts(:));
    wanted = find(isWanted(:) & place >= 0 & place <= samples - 1);
    for first = 1:1024:numel(wanted)
        some = wanted(first:min(first + 1023, end));
        nearest = round(place(some));
        % The filter is a sinc under a Hann window, with a row for each time. Its argument is a - b.
        [a, b] = deal(pi * band / fs * (place(some) - nearest) + 1e-30, pi * band / fs * offsets);
        u = a - b;
        window = ([cos(a / 8), sin(a / 8)] * [cos(b / 8); sin(b / 8)] .* (abs(u) < 4 * pi)).^2;
        taps = [sin(a), cos(a)] * [cos(b); -sin(b)] ./ u .* window;
        near = reshape(traces(firsts(some) + (0:2 * reach)), size(u));
        if hasOffset
            near = near - dot(window, near, 2) ./ sum(window, 2);
        end
        values(some) = (taps .* near) * exp(-2i * pi * mixer * offsets' / fs) ./ sum(taps, 2) .* ...
            exp(2i * pi * (fc * (origin + place(some) / fs) - mixer * (origin + nearest / fs)));
    end
    values = gain * values;
end
