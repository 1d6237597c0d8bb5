function [rf, Setup, Surfaces, bubbles] = simulate(probe, points, varargin)
    % SIMULATE  The echoes of point scatterers, under a lens and a skull.
    %   [rf, Setup, Surfaces] = TUI.SIMULATE(probe, points, Name, Value, ...) returns single RF, [samples, receivers,
    %   transmits, frames], the Setup that images it, and the skull's true surfaces, which Setup does not hold.
    %
    %   points has a row [x z] or [x z strength] for each scatterer, in metres, and a page for each frame. x runs along
    %   the array, and z into the body. The probe, from TUI.PROBE, brings its lens. With a matrix probe or 'MediumY',
    %   the rows are [x y z] or [x y z strength]. The names are those of TUI.IMAGER:
    %
    %     'Fs'                 Hz     Default: 4 times the centre frequency.
    %     'NumberOfSamples'           Default: enough for the last echo.
    %     'StartTime', 'TransmitElement', 'TransmitDelays', and the speeds. BoneSoundSpeed has the default 3200 m/s,
    %                                 and may be [across along], with 'BoneAnisotropyShape'.
    %     'DemodulationFrequency'     With this, rf is IQ.
    %     'Surfaces'                  A skull of any shape, and with a Delay and Screens if you like. In a
    %                                 volume it may have Y, and then Z is [numel(X), numel(Y), surfaces].
    %     'SoundSpeedMap'             Any 2-D medium, in place of the lens and the skull. It sends no echo of its own.
    %
    %   and these:
    %
    %     'SkullDepth'         m      The outer surface's z at x = 0. Default: no skull.
    %     'SkullThickness'     m      Along z. Inf gives a half-space. Default 4e-3.
    %     'SkullRadius'        m      The radius of its parabola at x = 0. Inf is flat. Default 90e-3. In a
    %                                 volume, one value for both ways, or [alongX alongY].
    %     'SkullTilt'          rad    Positive is deeper towards +x. Default 0. In a volume, a second is towards +y.
    %     'SkullEcho'                 The strengths of [outer inner]. 0 is silent. Default [1 -0.6], and in a
    %                                 volume [1 -0.3].
    %     'BoneAttenuation'    dB/m   One way, at every frequency. Default 0.
    %     'PulseBandwidth'            Of the Gaussian echo at -6 dB, as a fraction of Fc. Default 0.7.
    %     'Noise'                     The rms of white noise from RANDN, as a fraction of the largest sample. Default 0.
    %     'Vessels'                   Structs of flowing blood or bubbles, as below. They need 'FrameRate', and with
    %                                 them points may be []. Points that have one page stand still.
    %     'NumberOfFrames'            Default: as many as the points, a Speed or a Strength have.
    %
    %   A vessel has these fields. Speed and Strength are one value, or one for each frame.
    %
    %     Path       m     Rows [x z] or [x y z] along its axis, joined by a spline.
    %     Radius     m
    %     Speed      m/s   On the axis, from the first row to the last.
    %     Strength         That of a bubble, or of a square (in a volume, cubic) wavelength of blood. Default 1.
    %     Profile          'parabolic' (default) or 'plug'.
    %     Bubbles          With this it holds no blood, but so many bubbles at a time on average.
    %
    %   [rf, Setup, Surfaces, bubbles] = TUI.SIMULATE(...) gives their true Position and Frame, as TUI.LOCALIZE would.
    %   Blood and bubbles are drawn by RANDN and RAND.
    %
    %   This is a ray model with single scattering. It has no reverberation, head waves or shear waves, and no loss
    %   at the surfaces, so it flatters a real skull.
    %
    %   Example:
    %     probe = tui.probe('P4-1');
    %     delays = tui.planeWaves(probe, (-10:5:10) * pi / 180);
    %     [rf, Setup] = tui.simulate(probe, [0 25; 5 30] * 1e-3, 'SkullDepth', 6e-3, 'TransmitDelays', delays);
    %     x = (-12:0.2:12) * 1e-3;  z = (0:0.2:35) * 1e-3;
    %     imager = tui.Imager(probe, x, z, Setup);
    %     image = imager.reconstruct(rf);
    %     matrix = tui.probe(0.3e-3, [8, 8], 3e6);
    %     rf = tui.simulate(matrix, [1 -1 12] * 1e-3, 'SkullDepth', 4e-3, 'SkullTilt', [0.05, -0.1], ...
    %                       'TransmitDelays', tui.planeWaves(matrix, [0 0; 0 0.1]));
    %
    %   See also TUI.IMAGER, TUI.PROBE, TUI.MEASURE, TUI.SAMPLE.

    if nargin < 2
        error('TUI:nrhs', 'tui.simulate was given %d inputs; expected a probe, points and name-value pairs.', nargin);
    end
    [inputs, x, z] = tui.internal.setup.probeInputs('tui.simulate', probe);
    [Setup, delays, options, imager, y] = tui.internal.simulation.simulationSetup(inputs, varargin);
    dimensions = 2 + ~isempty(y);
    points = scatterers(points, dimensions, ~isempty(options.Vessels));
    rate = tui.internal.field(Setup, 'FrameRate', ...
                              tui.internal.field(Setup, 'PulseRepetitionFrequency', []) / size(delays, 1));
    [vessels, frames] = tui.internal.simulation.readVessels(options.Vessels, options.NumberOfFrames, ...
                                                            size(points, 3), rate, ~isempty(y));
    if isempty(y)
        [hear, reflectors, wavelength] = tui.internal.simulation.phantom(imager, x, z, options);
        [bone, flowOf] = deal(reflectors(:, 1:2), @tui.internal.simulation.streamlines);
    else
        [hear, mirrors, wavelength] = tui.internal.simulation.volumePhantom(imager, x, z, y, options);
        [bone, flowOf] = deal(vertcat(mirrors.middle), @tui.internal.simulation.tube);
    end
    flows = arrayfun(@(vessel) flowOf(vessel, wavelength), vessels, 'UniformOutput', false);
    flows = [flows{:}];
    if isempty(flows)
        flows = struct('points', {}, 'bubbles', {});
    end
    bubbles = sortrows(vertcat(zeros(0, dimensions + 1), flows.bubbles), dimensions + 1);
    bubbles = struct('Position', bubbles(:, 1:dimensions), 'Frame', bubbles(:, end));
    Surfaces = tui.internal.field(Setup, 'Surfaces', []);
    own = fieldnames(Setup);
    Setup = rmfield(Setup, own(ismember(own, {'Surfaces', 'Name', 'Pitch', 'Radius', 'Source'})));

    every = [reshape(permute(points(:, 1:dimensions, :), [1, 3, 2]), [], dimensions); bone; vertcat(flows.points)];
    timing = sampling(Setup, options.PulseBandwidth, delays, hear, every);
    if isfield(Setup, 'DemodulationFrequency')
        mixer = single(exp(-2i * pi * double(Setup.DemodulationFrequency) * timing.times));
        received = @(analytic, rows) analytic .* mixer(rows);
    else
        received = @(analytic, rows) real(analytic);
    end
    still = zeros(numel(timing.times), numel(x), size(delays, 1), 'single');
    if isempty(y)
        still = record(still, reflectors, hear, delays, timing);
    else
        for k = 1:numel(mirrors)
            still = tui.internal.simulation.mirrored(still, mirrors(k), delays, timing);
        end
    end
    rf = zeros([size(still, 1), numel(x), size(delays, 1), size(points, 3)], 'single');
    for frame = 1:size(points, 3)
        rf(:, :, :, frame) = received(record(still, points(:, :, frame), hear, delays, timing), 1:size(still, 1));
    end
    rf = repmat(rf, 1, 1, 1, frames / size(points, 3));
    if isempty(y)
        rf = withLines(rf, flows, hear, received, delays, timing);
    elseif ~isempty(flows)
        for frame = 1:frames
            moving = arrayfun(@(flow) flow.scatterers(frame), flows, 'UniformOutput', false);
            traces = record(zeros(size(still), 'single'), vertcat(moving{:}), hear, delays, timing);
            rf(:, :, :, frame) = rf(:, :, :, frame) + received(traces, 1:size(still, 1));
        end
    end
    if options.Noise > 0
        noise = randn(size(rf), 'single');
        if ~isreal(rf)
            noise = complex(noise, randn(size(rf), 'single')) / sqrt(2);
        end
        rf = rf + options.Noise * max(abs(rf(:))) * noise;
    end
end

function points = scatterers(points, dimensions, mayBeEmpty)
    % Rows of a position and a strength.
    written = {'[x z] or [x z strength]', '[x y z] or [x y z strength]'};
    if isempty(points) && mayBeEmpty
        points = zeros(0, dimensions + 1);
    else
        points = tui.internal.points('tui.simulate', 'points', points, ...
                                     {dimensions + [0, 1], 3, written{dimensions - 1}});
    end
    if size(points, 2) == dimensions
        points(:, end + 1, :) = 1;
    end
end

function rf = withLines(rf, lines, hear, received, delays, timing)
    [~, elements, transmits, frames] = size(rf);
    for k = 1:numel(lines)
        [times, gains] = hear(lines(k).points);
        strengths = lines(k).strengths(1:frames);
        % Few points reach few rows, and that keeps the product small.
        stride = max(1, min(32, floor(2^15 / numel(delays))));
        for first = 1:stride:size(times, 1)
            some = first:min(first + stride - 1, size(times, 1));
            [rows, analytic] = tui.internal.simulation.echoes(times(some, :), gains(some, :), [], delays, timing);
            echoes = reshape(received(analytic, rows), [], numel(some)) * strengths(some, :);
            rf(rows, :, :, :) = rf(rows, :, :, :) + reshape(echoes, [numel(rows), elements, transmits, frames]);
        end
    end
end

function timing = sampling(Setup, bandwidth, delays, hear, points)
    timing.frequency = double(Setup.CenterFrequency);
    timing.bandwidth = bandwidth * timing.frequency;
    % The pulse's envelope is 80 dB down this far from its peak.
    timing.reach = 1.61 / timing.bandwidth;
    [rate, start] = deal(double(Setup.SamplingFrequency), double(tui.internal.field(Setup, 'StartTime', 0)));
    samples = tui.internal.field(Setup, 'NumberOfSamples', []);
    if isempty(samples)
        % Times are longest on the rim of a cloud of points: at the deepest of each thin column, or at the sides.
        every = sortrows(points, -size(points, 2));
        [~, deepest] = unique(round(every(:, 1:end - 1) * timing.frequency / 100), 'rows', 'first');
        longest = 0;
        for first = 1:1024:numel(deepest)
            longest = max(longest, max(max(hear(every(deepest(first:min(first + 1023, end)), :)))));
        end
        last = 2 * longest + max(delays(:)) + timing.reach;
        samples = max(1, ceil((last - start) * rate) + 1);
    end
    samples = tui.internal.numbers('tui.simulate', 'NumberOfSamples', samples, 'count');
    timing.times = start + (0:samples - 1)' / rate;
end

function traces = record(traces, points, hear, delays, timing)
    % Points at like depths go together, since a short span of time takes few frequencies.
    points = sortrows(points, size(points, 2) - 1);
    for first = 1:1024:size(points, 1)
        some = points(first:min(first + 1023, end), :);
        [times, gains] = hear(some);
        [rows, analytic] = tui.internal.simulation.echoes(times, gains, some(:, end), delays, timing);
        traces(rows, :, :) = traces(rows, :, :) + analytic;
    end
end
