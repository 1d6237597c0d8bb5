function w = head_workload(w, name, option)
    % HEAD_WORKLOAD  Put a skull into the workload W, which has its pixels and elements, and give it its Frames.
    %   NAME is 'skull', 'cortex', 'moving' or 'guide'. All but the first read a head from the folder that TUI_DATA
    %   names.
    %   OPTION has the changes, as numbers: along, refine, arrays, and plain for 'moving' with no default at work.

    if strcmp(name, 'skull')
        data = tui.sample('skull_curved');
    else
        files = struct('cortex', 'temporal_c.mat', 'moving', 'temporal_c.mat', 'guide', 'vault_a_bubbles.mat');
        data = load(fullfile(getenv('TUI_DATA'), 'heads', files.(name)));
        option.along = data.c_bone_along * (data.c_bone_along > data.c_bone);
    end
    layers = {'ProcessingType', 2; 'StartTime', data.t0; 'WaterSoundSpeed', data.c_skin
              'LenseThickness', data.lens_thickness; 'LenseSoundSpeed', data.c_lens
              'BoneSoundSpeed', data.c_bone; 'BrainSoundSpeed', data.c_brain};
    for k = 1:size(layers, 1)
        w.Setup.(layers{k, 1}) = layers{k, 2};
    end
    if option.along
        w.Setup.BoneSoundSpeed(2) = option.along;
    end
    if option.refine
        w.Setup.Refine = true;
    end
    switch name
        case 'guide'
            [w.Setup.TransmitDelays, w.Setup.OutputType, w.Setup.RefineFrom] = deal(data.tx_delays, 'power', 'flow');
            w.Frames = {data.rf};
        case 'moving'
            if ~option.plain
                w.Setup = rmfield(w.Setup, {'ClutterFilter', 'ClutterOrder', 'MotionCorrection'});
            end
            frames = drifting(data, w.Setup.TransmitDelays, (0:option.frames - 1) / (option.frames - 1) * 0.3e-3);
            w.Frames = arrayfun(@(~) frames + int16(2 * randn(size(frames), 'single')), 1:min(2, option.arrays), ...
                                'UniformOutput', false);
        otherwise
            w.Setup.RemoveReverberation = strcmp(name, 'cortex');
            padding = 2 * randn([strcmp(name, 'skull') * (1024 - size(data.rf, 1)), 96, 96], 'single');
            w.Frames = arrayfun(@(k) [int32(data.rf); int32(circshift(padding, k, 2))], 1:option.arrays, ...
                                'UniformOutput', false);
    end
end

function frames = drifting(data, delays, depths)
    % Plane waves from a full matrix, in 1024 samples. Each frame's echoes come as much later as if the head had sunk.
    hertz = [0:511, -512:-1]' / 1024 * data.fs;
    spectra = fft(single(data.rf), 1024);
    waves = zeros(1024, 96, size(delays, 1), 'single');
    for k = 1:size(delays, 1)
        waves(:, :, k) = sum(spectra .* reshape(exp(-2i * pi * hertz * delays(k, :)), 1024, 1, []), 3);
    end
    waves = waves * 2e4 / max(reshape(abs(ifft(waves)), [], 1));
    frames = zeros([size(waves), numel(depths)], 'int16');
    for k = 1:numel(depths)
        frames(:, :, :, k) = real(ifft(waves .* exp(-4i * pi * hertz * depths(k) / data.c_skin)));
    end
end
