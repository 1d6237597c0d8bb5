function s = spectrum(frames, x, z, gate, varargin)
    % SPECTRUM  The blood's velocities over time in a gate, as in a transcranial Doppler exam.
    %   s = TUI.SPECTRUM(frames, x, z, gate, 'FrameRate', rate, 'Fc', frequency) takes complex frames, [Nz, Nx, frames],
    %   as OutputType 'filtered' gives them, on their axes or list of pixels. gate is [x z radius] in metres. It should
    %   hold one vessel, with its middle. The other names are
    %
    %     'SoundSpeed'     m/s   That of the blood. Default 1540.
    %     'Angle'          rad   Between the beam and the vessel. Velocities are divided by its cosine. Default 0.
    %     'WindowLength'   s     Each spectrum is of this time, and a quarter of it after the last. Default 16e-3, or
    %                            16 frames if that is more. The Envelope of slow blood takes up to 52e-3.
    %     'MediumY'        m     The third axis of volumes, [Nz, Nx, Ny, frames], or the third array of a list of
    %                            voxels; also spelt 'Y'. gate is then a ball, [x y z radius].
    %
    %   Velocities are in m/s, and positive away from the probe. s has
    %
    %     Time               A row: the middle of each window, in seconds from the first frame.
    %     Velocity           A column. If the flow runs one way, most of its span lies on that side of 0.
    %     Power              [Velocity, Time]: each column adds up to the mean power of the gate's pixels.
    %     Envelope           The speed of the fastest blood at each Time. A spectrum reaches further, since blood
    %                        crosses a pixel in a short time; that broadening is measured and left out.
    %     Measured           False at each Time in a gap of the signal. The mean beat fills the Envelope there.
    %     PeakSystolic       The Envelope's peak, as a mean over the beats.
    %     EndDiastolic       Its value just before it rises. If the flow has reversed, its sign is the other one.
    %     MinimumDiastolic   Its least value in the beat, which shows a reversal that is over by the end of diastole.
    %     MeanVelocity       Its mean over whole beats.
    %     PulsatilityIndex   (PeakSystolic - EndDiastolic) / MeanVelocity.
    %     ResistiveIndex     (PeakSystolic - EndDiastolic) / PeakSystolic.
    %     Beats              How many there are. With no whole beat, the indices are the Envelope's extremes and mean.
    %     EachBeat           Rows with a value for each: the Time at which it starts to rise, PeakSystolic,
    %                        EndDiastolic, MeanVelocity and the two indices. What a gap or the end hides is NaN.
    %     EchoFrequency      The mean frequency of the blood's echo, which scales the velocities. Bone and a short pulse
    %                        put it under Fc. It is read from neighbouring pixels, and is Fc if they are too far apart.
    %
    %   TUI:aliased warns of flow that is too fast for the frame rate, and TUI:noFlow of a gate with no one clear flow.
    %   TUI:uncertainFlow warns that the indices may be over 10% off, since the recording is too short, or its gaps or
    %   the clutter filter have taken too much. Filter with 'highpass' or 'polynomial', and not with 'svd'.
    %
    %   Example:
    %     time = reshape(0:3999, 1, 1, []) / 2000;
    %     depth = cumsum(0.15 + 0.05 * sin(2 * pi * 1.2 * time)) / 2000;
    %     s = tui.spectrum(exp(-4i * pi * 2.5e6 / 1540 * depth), 0, 0.03, [0, 0.03, 1e-3], 'FrameRate', 2000, ...
    %                      'Fc', 2.5e6);
    %     disp([s.PeakSystolic, s.EndDiastolic, s.PulsatilityIndex])
    %
    %   See also TUI.IMAGER, TUI.SIMULATE.

    if nargin < 4
        error('TUI:nrhs', 'tui.spectrum was given %d inputs; expected frames, x, z, a gate and named values.', nargin);
    end
    [rate, slant, frequency, soundSpeed, count, y] = readOptions(varargin);
    [samples, places, inside] = gated(tui.internal.onHost(frames), x, z, y, gate);
    near = 1:min(size(samples, 2), 64);
    speckleOf = @(isChosen, edge) ...
        tui.internal.flow.speckle(isChosen(:) .* tui.internal.flow.highPassed(samples(:, near), edge), ...
                                  places(near, :) * frequency / soundSpeed, slant);
    count = min(count, size(samples, 1));
    samples = samples(:, 1:inside);
    % A longer window than this would blunt the systole.
    longest = min(round(52e-3 * rate), floor(size(samples, 1) / 2));
    trace = tui.internal.flow.fastestBlood(samples, count, longest, speckleOf);
    turns = tui.internal.flow.gapsOrRest(trace);
    isSystolic = trace.isHeard & abs(turns) >= 0.6 * max(abs(turns));
    noise = median([trace.errors(isSystolic), zeros(1, ~any(isSystolic))]);
    pulse = tui.internal.flow.beats(turns, trace.step / rate, trace.span, noise);

    % This velocity turns the phase once from frame to frame.
    perTurn = rate * soundSpeed / (2 * trace.speckle.shift * frequency * cos(slant));
    starts = 0:floor(count / 4):size(samples, 1) - count;
    bins = max(128, 2^nextpow2(2 * count));
    power = tui.internal.flow.periodograms(samples, sin(pi * (1:count)' / (count + 1)).^2, starts, bins, true);
    first = ceil(lowestOf(pulse.values) * bins);
    middles = starts + (count - 1) / 2;
    atMiddles = @(values) interp1([-1, trace.middles, size(samples, 1)], values([1, 1:end, end]), middles);
    s = struct('Time', middles / rate, 'Velocity', perTurn * (first + (0:bins - 1)') / bins, ...
               'Power', circshift(power, -first, 1), 'Envelope', perTurn * atMiddles(pulse.envelope), ...
               'Measured', atMiddles(double(isnan(turns))) < 0.5, 'EchoFrequency', trace.speckle.shift * frequency);
    s = withIndices(s, perTurn * pulse.values(1:3)');
    [s.MinimumDiastolic, s.Beats] = deal(perTurn * pulse.values(4), size(pulse.each, 2));
    s.EachBeat = withIndices(struct('Time', (trace.middles(1) + trace.step * (pulse.each(1, :) - 1)) / rate), ...
                             perTurn * pulse.each(2:4, :));

    [id, reason] = tui.internal.flow.spectrumDoubt(trace, turns, pulse);
    if strcmp(id, 'TUI:aliased')
        warning('TUI:aliased', ['tui.spectrum: the flow passes %.3g m/s, the most that this frame rate tells ', ...
                                'apart. It is followed up to 1.6 times that; check the picture, or raise the ', ...
                                'rate.'], perTurn / 2);
    elseif ~isempty(id)
        warning(id, 'tui.spectrum: the Envelope and its indices are in doubt, because %s.', reason);
    end
end

function s = withIndices(s, velocities)
    % VELOCITIES has the rows [peak systolic; end diastolic; mean].
    [s.PeakSystolic, s.EndDiastolic, s.MeanVelocity] = deal(velocities(1, :), velocities(2, :), velocities(3, :));
    s.PulsatilityIndex = (s.PeakSystolic - s.EndDiastolic) ./ s.MeanVelocity;
    s.ResistiveIndex = (s.PeakSystolic - s.EndDiastolic) ./ s.PeakSystolic;
end

function lowest = lowestOf(values)
    % Where the axis of one turn begins. A fifth of it lies against the systolic flow, or more if a reversal needs it.
    way = sign(values(1));
    lowest = -0.5 + way * (0.5 - max(0.2, min(0.5, -1.4 * way * values(4))));
end

function [rate, slant, frequency, soundSpeed, count, y] = readOptions(pairs)
    options = struct('FrameRate', [], 'CenterFrequency', [], 'SoundSpeed', 1540, 'Angle', 0, 'WindowLength', [], ...
                     'MediumY', [], 'Y', []);
    options = tui.internal.options('tui.spectrum', options, pairs);
    y = tui.internal.flow.thirdAxis('tui.spectrum', options);
    if isempty(options.FrameRate) || isempty(options.CenterFrequency)
        error('TUI:missingField', 'tui.spectrum needs ''FrameRate'', per second, and ''Fc'', in Hz. Give both.');
    end
    check = @(name, unit) tui.internal.numbers('tui.spectrum', name, options.(name), unit);
    rate = check('FrameRate', 'rate');
    slant = check('Angle', {-1.4, 1.4, 'radians', 'If it is in degrees, multiply by pi/180. Past 80 none is of use.'});
    [frequency, soundSpeed] = deal(check('CenterFrequency', 'frequency'), check('SoundSpeed', 'speed'));
    count = min(max(16, round(16e-3 * rate)), 256);
    if ~isempty(options.WindowLength)
        count = round(rate * check('WindowLength', {16 / rate, 512 / rate, 'seconds', 'That is 16 to 512 frames.'}));
    end
end

function [samples, places, inside] = gated(frames, x, z, y, gate)
    % [frames, pixels] from the gate's middle out: the so many that are INSIDE it, and more if that is under nine, or
    % 64 in a volume. A gate that is smaller than a pixel takes the one that it lies in.
    places = tui.internal.flow.movie('tui.spectrum', frames, x, z, y);
    frames = reshape(frames, size(places, 1), []);
    forms = {'', '[x z radius]', '[x y z radius]'};
    if isnumeric(gate) && numel(gate) ~= size(places, 2) + 1
        error('TUI:size', 'tui.spectrum: gate is %s; expected %s, or %s with ''MediumY''.', ...
              tui.internal.describe(gate), forms{2:3});
    end
    gate = tui.internal.numbers('tui.spectrum', 'gate', gate, 'position', size(places, 2) + 1);
    [distances, radius] = deal(tui.internal.flow.lengths(places - gate(1:end - 1)), gate(end));
    [nearest, pixel] = min(distances);
    if radius < 0 || nearest > max([radius, reachOf(places - places(pixel, :))])
        error('TUI:value', ['tui.spectrum: the gate, of radius %g m, is %g m from the nearest pixel; expected ', ...
                            '%s in the image.'], radius, nearest, forms{size(places, 2)});
    elseif size(frames, 2) < 16
        error('TUI:size', 'tui.spectrum: dimension %d has %d frames; expected 16 or more.', size(places, 2) + 1, ...
              size(frames, 2));
    end
    inside = nnz(distances <= max(radius, nearest));
    [~, order] = sort(distances);
    least = 9;
    if nnz(any(places ~= places(1, :), 1)) == 3
        least = 64;
    end
    order = order(1:min(max(inside, least), end));
    [samples, places] = deal(double(frames(order, :)).', places(order, :));
    if ~all(isfinite(samples(:)))
        error('TUI:value', 'tui.spectrum: the gate has NaN or Inf; expected finite values. Set those to 0.');
    elseif ~any(any(imag(samples(:, 1:inside))))
        error('TUI:value', ['tui.spectrum: the frames are real or 0 in the gate; expected complex ones, whose ', ...
                            'phase holds the velocity. Use OutputType ''filtered''.']);
    end
end

function reach = reachOf(offsets)
    % How far from a pixel a place may be and still lie in it, given all the pixels' OFFSETS. Empty for a lone one.
    apart = tui.internal.flow.lengths(offsets);
    reach = min(apart(apart > 0));
    if size(offsets, 2) == 3 && ~isempty(reach)
        % Voxels are often far wider than they are deep.
        offsets(offsets == 0) = Inf;
        sides = min(abs(offsets), [], 1);
        reach = max(reach, norm(sides(isfinite(sides))) / 2);
    end
end
