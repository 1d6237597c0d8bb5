function w = workload(name)
    % WORKLOAD  One benchmark's inputs: Setup, X, Z, Dir, ElementX, and Frames to rotate through.
    %   NAME is 'aperture', 'planes', 'ensemble' or one of HEAD_WORKLOAD's, and then any changes:
    %   'aperture elements=64'.
    %   'sector=1' makes as many pixels a sector of 90 degrees. See VOLUME_WORKLOAD for the volumes.

    words = strsplit(name);
    option = struct('elements', '96', 'pixel', '0.2', 'samples', '1024', 'class', 'int32', 'dir', '0', ...
                    'columns', '256', 'frames', '64', 'amplitude', '1000', 'arrays', '12', 'sector', '0', ...
                    'beamformer', 'das', 'along', '0', 'refine', '0', 'filter', 'polynomial', 'order', '', ...
                    'block', '', 'motion', 'none', 'coarse', '0', 'sparse', '0', 'plain', '0');
    if strcmp(words{1}, 'volumes')
        option.frames = '128';
    elseif strcmp(words{1}, 'bubble')
        option.frames = '200';
    end
    for change = regexp(name, '\w+=\S+', 'match')
        pair = strsplit(change{1}, '=');
        option.(pair{1}) = pair{2};
    end
    number = structfun(@str2double, option, 'UniformOutput', false);
    if ~isempty(strfind(name, 'volume'))
        w = volume_workload(name, number);
        return
    end

    w.ElementX = ((1:number.elements) - (number.elements + 1) / 2) * 0.295e-3;
    % Coarser pixels cover the same field, so that they stay within the record. More columns do too.
    shrink = min(1, 0.2 / number.pixel);
    columns = number.columns * shrink;
    w.X = ((1:columns) - (columns + 1) / 2) * number.pixel * 1e-3 * 256 / number.columns;
    w.Z = (1:round(352 * shrink * min(1, number.samples / 1024))) * number.pixel * 1e-3;
    w.Dir = ones(numel(w.X) * number.dir, numel(w.Z), number.elements, 'int32');
    w.Setup = struct('ProcessingType', 1, 'SamplingFrequency', 10e6, 'CenterFrequency', 2.5e6, ...
                     'WaterSoundSpeed', 1540, 'AcceptanceAngle', pi / 2);
    if number.sector
        [w.X, w.Z] = tui.sector(w.Z, linspace(-pi / 4, pi / 4, numel(w.X)));
    end
    if ~strcmp(option.beamformer, 'das')
        w.Setup.Beamformer = option.beamformer;
    end
    if number.dir
        w.Setup = rmfield(w.Setup, 'AcceptanceAngle');
    end
    shape = [number.samples, number.elements, number.elements];
    if any(strcmp(words{1}, {'planes', 'ensemble', 'moving'}))
        delays = sind(-15:3:15)' * w.ElementX / 1540;
        w.Setup.TransmitDelays = delays - min(delays, [], 2);
        shape(3) = 11;
    end
    if any(strcmp(words{1}, {'ensemble', 'moving'}))
        [w.Setup.OutputType, option.class, shape(4)] = deal('power', 'int16', number.frames);
        [w.Setup.ClutterFilter, w.Setup.MotionCorrection] = deal(option.filter, option.motion);
        if strcmp(option.filter, 'polynomial') && isnan(number.order)
            number.order = 1;
        end
        for change = {'ClutterOrder', number.order; 'EnsembleLength', number.block}'
            if ~any(isnan(change{2}))
                w.Setup.(change{1}) = change{2};
            end
        end
    end

    if any(strcmp(words{1}, {'skull', 'cortex', 'moving', 'guide'}))
        w = head_workload(w, words{1}, number);
        return
    end
    % Each array takes its traces at random from one stock, which is far quicker than filtering them all.
    stock = cast(number.amplitude * speckle([number.samples, 4096]), option.class);
    make = @(k) reshape(stock(:, randi(4096, 1, prod(shape(2:end)))), shape);
    w.Frames = arrayfun(make, 1:number.arrays, 'UniformOutput', false);
end
