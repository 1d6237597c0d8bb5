function [Setup, delays, options, imager, y] = simulationSetup(probe, given)
    % SIMULATIONSETUP  Read and check the pairs of TUI.SIMULATE, for a probe's inputs.
    %   Setup has the skull as Surfaces. DELAYS is [transmits, elements], for single elements too.
    %   IMAGER has the medium. Y is that of the elements in a volume, and else empty.

    [inputs, options] = readSettings(probe, given);
    [~, x, z, y] = tui.internal.setup.probeInputs('tui.simulate', inputs);
    if ~isempty(y) && ~isfield(inputs, 'ElementY')
        % With no ElementY, TUI_Main takes the slice at y = 0 for a plane.
        inputs.ElementY = y;
    end
    % More elements of a matrix hear the deeper face, which would otherwise outshine the outer one.
    echoes = tui.internal.field(options, 'SkullEcho', [1, -0.6 / (1 + ~isempty(y))]);
    options.SkullEcho = tui.internal.numbers('tui.simulate', 'SkullEcho', echoes, ...
                                             {-1e6, 1e6, 'times a point''s strength', ''}, 2);
    [Setup, delays, imager] = checked(withSkull(inputs, options, x, z, y), numel(x), ~isempty(y));
end

function [inputs, options] = readSettings(inputs, given)
    options = struct('SkullDepth', [], 'SkullThickness', [], 'SkullRadius', [], 'SkullTilt', [], ...
                     'SkullEcho', [], 'BoneAttenuation', 0, 'PulseBandwidth', 0.7, 'Noise', 0, ...
                     'Vessels', [], 'NumberOfFrames', []);
    [changed, options] = tui.internal.setup.settings('tui.simulate', inputs, given, options);
    unsupported = {'LensIndex', 'LenseThicknessIndex', 'LensArrivalTime', 'ReceiveChannel', 'AcquisitionStart', ...
                   'TravelTimes', 'ReceiveElements', 'TransmitGain'};
    unsupported = unsupported(isfield(changed, unsupported));
    same = @(name) isequal(tui.internal.field(changed, name, []), tui.internal.field(inputs, name, []));
    if ~isempty(unsupported)
        error('TUI:value', 'tui.simulate makes packed data under a flat LenseThickness. Remove %s.', unsupported{1});
    elseif numel(tui.internal.field(changed, 'StartTime', 0)) > 1
        error('TUI:size', 'tui.simulate takes one StartTime for all transmits.');
    elseif ~all(cellfun(same, {'ElementX', 'ElementY', 'ElementZ'}))
        error('TUI:value', ...
              'tui.simulate takes the elements from the probe. Put ElementX and ElementZ there, and any ElementY.');
    elseif ~isfield(changed, 'CenterFrequency')
        error('TUI:missingField', 'tui.simulate: the probe has no CenterFrequency. Give ''Fc'', in Hz.');
    end
    inputs = changed;
    check = @(name, varargin) tui.internal.numbers('tui.simulate', name, options.(name), varargin{:});
    options.BoneAttenuation = check('BoneAttenuation', {0, 1e5, 'dB/m', 'Give the loss as a positive number.'});
    options.PulseBandwidth = check('PulseBandwidth', {0.05, 1, 'times Fc', 'Give a fraction, not per cent.'});
    options.Noise = check('Noise', {0, 10, 'times the largest sample', 'Give a fraction, not decibels.'});
    frequency = tui.internal.numbers('tui.simulate', 'CenterFrequency', inputs.CenterFrequency, 'frequency');
    inputs.SamplingFrequency = tui.internal.field(inputs, 'SamplingFrequency', 4 * frequency);
end

function inputs = withSkull(inputs, options, x, z, y)
    if ~isempty(options.SkullDepth) && isfield(inputs, 'Surfaces')
        error('TUI:value', 'tui.simulate: ''SkullDepth'' and ''Surfaces'' are both given; expected one skull.');
    elseif ~isempty(options.SkullDepth)
        inputs.Surfaces = tui.internal.simulation.plainSkull(options, x, z, y);
    elseif ~isempty([options.SkullThickness, options.SkullRadius, options.SkullTilt]) || ...
        (isfield(inputs, 'BoneSoundSpeed') && ~isfield(inputs, 'Surfaces'))
        error('TUI:missingField', 'tui.simulate: the skull has no place. Give ''SkullDepth'', in metres.');
    end
    if isfield(inputs, 'Surfaces')
        [inputs.Surfaces, inputs.NumberOfSurfaces] = wholeSurfaces(inputs.Surfaces, ~isempty(y));
        inputs.BoneSoundSpeed = tui.internal.field(inputs, 'BoneSoundSpeed', 3200);
        if isfield(inputs, 'SoundSpeedMap')
            error('TUI:value', 'tui.simulate: a skull and a SoundSpeedMap are both given; expected one medium.');
        elseif isequal(tui.internal.field(inputs, 'ProcessingType', 2), 1)
            error('TUI:value', ...
                  'tui.simulate: ProcessingType 1 has no skull. Remove it here, and give it to the imager.');
        end
    end
end

function [whole, count] = wholeSurfaces(surfaces, inVolume)
    whole = tui.internal.faceGrid('tui.simulate', surfaces);
    count = size(whole.Z, 3);
    if numel(whole.X) < 2 || any(isnan(whole.Z(:)))
        error('TUI:value', 'tui.simulate: Surfaces has NaN, or one point; expected whole surfaces. Remove the gaps.');
    elseif isscalar(whole.Y)
        whole = struct('X', whole.X, 'Z', whole.Z(:, :));
    elseif ~inVolume
        error('TUI:value', 'tui.simulate: Surfaces has Y, but the probe is one row. Give ''MediumY'' for a volume.');
    end
    for name = {'Delay', 'Screens'}
        if isfield(surfaces, name{1}) && any(surfaces(1).(name{1})(:))
            whole.(name{1}) = surfaces(1).(name{1});
        end
    end
end

function [Setup, delays, imager] = checked(inputs, elements, inVolume)
    % TUI_Main checks the settings, on one pixel of a silent frame.
    Setup = tui.internal.setup.split(inputs);
    delays = tui.internal.field(Setup, 'TransmitDelays', []);
    firing = tui.internal.field(Setup, 'TransmitElement', 1:elements);
    transmits = numel(firing);
    if ~isempty(delays)
        transmits = ceil(numel(delays) / elements);
    end
    restore = tui.internal.quietly('TUI:unusedField', 'TUI:outsideRecord'); %#ok<NASGU>
    imager = tui.Imager(inputs, 0, 0, 'Backend', 'cpu', 'OutputType', 'single', 'Dir', [], 'Nx', [], 'Nz', [], ...
                        'NumberOfSamples', [], 'Keep', [], 'Perio_ZEnd', [], 'Endo_ZEnd', [], 'Refine', [], ...
                        'RefineFrom', [], 'RemoveReverberation', [], 'SurfaceSmoothing', [], 'OutputDevice', [], ...
                        'MediumY', zeros(double(inVolume)));
    imager.reconstruct(zeros(2, elements, transmits));
    if isempty(delays)
        delays = NaN(transmits, elements);
        delays(firing(:) == 1:elements) = 0;
    end
    delays = reshape(double(delays), transmits, elements);
end
