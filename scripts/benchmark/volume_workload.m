function w = volume_workload(name, number)
    % VOLUME_WORKLOAD  What WORKLOAD gives, for 'volume', 'volumes', 'skull volume' and 'bubble volumes'.
    %   NUMBER has the changes: frames; block; refine; coarse, for voxels twice as large; and sparse, for a random
    %   quarter of the elements.

    data = tui.sample('volume_a');
    [w.X, w.Z, w.Dir, w.ElementX] = deal((-31.5:31.5) * 0.25e-3, 0.3e-3 + (0:95) * 0.25e-3, [], data.element_x);
    w.Setup = struct('ProcessingType', 1, 'SamplingFrequency', data.fs, 'CenterFrequency', data.fc, ...
                     'WaterSoundSpeed', 1540, 'AcceptanceAngle', pi / 2, 'TransmitDelays', data.tx_delays, ...
                     'ElementY', data.element_y, 'MediumY', w.X);
    if strncmp(name, 'bubble', 6)
        w = bubble_workload(w, number.frames);
        w.Setup.EnsembleLength = min(number.block, number.frames);
        return
    end
    [shape, arrays, recorded] = deal([512, 1024, 9], 6, zeros(0, 1024, 9, 'int16'));
    stock = 1000 * speckle([512, 4096]);
    if strncmp(name, 'volumes', 7)
        [w.X, w.ElementX, w.Setup.ElementY] = deal((-63.5:63.5) * 0.125e-3, w.ElementX * 5 / 3, data.element_y * 5 / 3);
        [w.Setup.MediumY, w.Z, w.Setup.TransmitDelays] = deal(w.X, w.X + 18e-3, zeros(1, 1024));
        [w.Setup.CenterFrequency, w.Setup.SamplingFrequency, w.Setup.OutputType] = deal(3.08e6, 12.32e6, 'power');
        [w.Setup.ClutterFilter, w.Setup.ClutterOrder, w.Setup.MotionCorrection] = deal('polynomial', 1, 'none');
        [shape, arrays, recorded] = deal([512, 1024, 1, number.frames], min(2, number.arrays), []);
    elseif strncmp(name, 'skull', 5)
        [w.Setup.ProcessingType, w.Setup.StartTime, w.Setup.WaterSoundSpeed] = deal(2, data.t0, data.c_skin);
        [w.Setup.BoneSoundSpeed, w.Setup.BrainSoundSpeed] = deal(data.c_bone, data.c_brain);
        w.Setup.Refine = number.refine > 0;
        [recorded, stock] = deal(data.rf, 1e-3 * stock(size(data.rf, 1) + 1:end, :));
    end
    if number.coarse
        [w.X, w.Z, w.Setup.MediumY] = deal(w.X(1:2:end), w.Z(1:2:end), w.X(1:2:end));
    end
    if number.sparse
        kept = sort(randperm(1024, 256));
        [w.ElementX, w.Setup.ElementY, shape(2), recorded] = deal(w.ElementX(kept), w.Setup.ElementY(kept), 256, []);
        w.Setup.TransmitDelays = w.Setup.TransmitDelays(:, kept);
    end
    stock = int16(stock);
    make = @(~) [recorded; reshape(stock(:, randi(4096, 1, prod(shape(2:end)))), [size(stock, 1), shape(2:end)])];
    w.Frames = arrayfun(make, 1:arrays, 'UniformOutput', false);
end
