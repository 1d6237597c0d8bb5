function time_tui(folder, backend, names, seconds)
    % TIME_TUI  Time TUI_Main on each named workload, for about SECONDS, and save the results as FOLDER/1.mat and on.
    %   A name that ends in ' calls=N' is called N times.

    for k = 1:numel(names)
        fprintf(2, 'Timing %s\n', names{k});
        w = workload(names{k});
        w.Setup.Backend = backend;
        z = 0 * w.ElementX;
        uploads = zeros(1, 4);
        for i = 1:numel(uploads)
            started = tic;
            [image, ~, info] = TUI_Main(1, w.Setup, w.X, w.Z, [], w.Frames{1}, w.Dir, [], w.ElementX, z);
            uploads(i) = toc(started);
        end
        % Pores hide the inner surface of the head that has guide stars.
        assert(~isfield(info, 'Surfaces') || all(info.Surfaces(1).Found(1:end - isfield(w.Setup, 'RefineFrom'))), ...
               'The skull was not found.');
        outputs = cell(1, 1 + 2 * isfield(info, 'Bubbles'));
        status = TUI_Main('status');

        wanted = str2double(regexp(names{k}, '(?<=calls=)\d+', 'match'));
        [calls, stages, begun] = deal(zeros(1, max([wanted, 1000])), [], tic);
        for i = 1:numel(calls)
            RfData = w.Frames{mod(i, numel(w.Frames)) + 1};
            started = tic;
            [outputs{:}] = TUI_Main(i + 1, w.Setup, w.X, w.Z, [], RfData, w.Dir, [], w.ElementX, z);
            calls(i) = toc(started);
            if isempty(wanted) && i >= 5 && toc(begun) > seconds
                break
            end
        end
        calls = calls(1:i);
        for i = 1:min(numel(calls), 50)
            [~, ~, info] = TUI_Main(0, [], [], [], [], w.Frames{mod(i, numel(w.Frames)) + 1}, [], [], [], []);
            stages = [stages, info.StageTimes]; %#ok<AGROW>
        end
        for name = fieldnames(stages)'
            result.stages.(name{1}) = median([stages.(name{1})]);
        end

        result.calls = calls;
        result.imager = NaN;
        if ~any(names{k} == ' ') && ~isfield(w.Setup, 'MediumY')
            result.imager = timeImager(w, numel(calls));
        end
        result.upload = median(uploads(2:end));
        result.device = info.DeviceName;
        result.device_bytes = status.DeviceBytes;
        result.shape = [size(w.Frames{1}, 1), size(w.Frames{1}, 2), size(w.Frames{1}, 3), size(w.Frames{1}, 4)];
        [result.image, result.x, result.z, result.element_x] = deal(single(image(:, :, :, 1)), w.X, w.Z, w.ElementX);
        [result.y, result.element_y] = deal(0, 0 * w.ElementX);
        if isfield(w.Setup, 'MediumY')
            [result.y, result.element_y] = deal(w.Setup.MediumY, w.Setup.ElementY);
        end
        [result.sampling, result.center] = deal(w.Setup.SamplingFrequency, w.Setup.CenterFrequency);
        [result.rf, result.delays] = deal(w.Frames{1}(:, :, :, 1:end * isempty(strfind(names{k}, ' '))), []);
        if isfield(w.Setup, 'TransmitDelays')
            result.delays = w.Setup.TransmitDelays;
        end
        save(fullfile(folder, sprintf('%d.mat', k)), '-v6', '-struct', 'result');
        TUI_Main('release');
    end
end

function seconds = timeImager(w, count)
    imager = tui.Imager(struct('ElementX', w.ElementX, 'ElementZ', 0 * w.ElementX), w.X, w.Z, w.Setup, 'Dir', w.Dir);
    calls = zeros(1, count);
    for i = 1:count
        RfData = w.Frames{mod(i, numel(w.Frames)) + 1};
        started = tic;
        Image = imager.reconstruct(RfData); %#ok<NASGU>
        calls(i) = toc(started);
    end
    seconds = median(calls(2:end));
end
