function report = batchWorker(job, report, numbers, worker)
    % BATCHWORKER  Image one worker's share of the files of TUI.BATCH, and fill in their report.
    %   NUMBERS are their pages in the job's journal.

    started = tic();
    label = '';
    if job.Workers > 1
        label = sprintf('worker %d: ', worker);
    end
    % The last imager stays until the next has run: with no session left, the GPU's context would be made anew.
    imager = []; %#ok<NASGU>
    for k = 1:numel(report)
        % MATLAB hands a dead worker's whole share to another, which must not die of the same file.
        [report(k), earlier] = tui.internal.study.journal(job, numbers(k), report(k));
        if isnan(earlier)
            tui.internal.study.journal(job, numbers(k), report(k), processId());
            try
                [report(k), imager] = imageFile(job, report(k), worker); %#ok<ASGLU>
                report(k).Status = 'done';
            catch problem
                [report(k).Status, report(k).Identifier, report(k).Message] = deal('failed', problem.identifier, ...
                                                                                   problem.message);
            end
        elseif isempty(report(k).Status)
            report(k) = tui.internal.study.lostWithWorker(report(k), 'was killed, or crashed');
        end
        tui.internal.study.journal(job, numbers(k), report(k), processId());
        if job.Progress
            outcome = report(k).Status;
            if strcmp(outcome, 'failed')
                outcome = ['FAILED: ', report(k).Message];
            elseif ~isempty(report(k).Identifier)
                outcome = [outcome, ', with ', report(k).Identifier]; %#ok<AGROW>
            end
            left = round(toc(started) / k * (numel(report) - k));
            line = sprintf('%s%d of %d, %d:%02d:%02d left: %s %s\n', label, k, numel(report), floor(left / 3600), ...
                           mod(floor(left / 60), 60), mod(left, 60), report(k).File, outcome);
            % One write keeps the lines of several workers apart.
            fprintf('%s', line);
        end
    end
end

function id = processId()
    % Only Octave asks how a worker ended.
    id = 0;
    if tui.internal.isOctave()
        id = getpid();
    end
end

function [entry, imager] = imageFile(job, entry, worker)
    % The header comes first, so a file that changes while it is read is made again by the next run.
    [result, stamp] = tui.internal.study.resultHeader(entry.File, job);
    letSecondPass(stamp);
    [recording, warnings] = loaded(entry.File, job);
    % The image is for a file, so it comes to the host.
    imager = tui.Imager(recording.Inputs, recording.Inputs.MediumX, recording.Inputs.MediumZ, 'OutputDevice', []);
    % Only the probe's own lens may go unused with no warning.
    imager.ProbeLens = job.Probe;
    if job.Workers > 1 && ~isfield(job.Inputs, 'Device') && ...
        ~strcmpi(tui.internal.field(recording.Inputs, 'Backend', ''), 'cpu')
        imager.set('Device', ownDevice(worker));
    end
    [result.Image, result.Info] = imager.reconstruct(recording.Rf);
    if ~isempty(recording.Notes)
        warning('TUI:unusedField', '%s: %s', entry.File, recording.Notes);
        warnings = [struct('Identifier', 'TUI:unusedField', 'Message', recording.Notes), warnings];
    end
    % The result keeps them for the report of a rerun. That there is no GPU says nothing of the file.
    own = result.Info.Warnings(~strcmp({result.Info.Warnings.Identifier}, 'TUI:noGpu'));
    warnings(end + (1:numel(own))) = own;
    result.Info.Warnings = warnings;
    entry = tui.internal.study.withWarnings(entry, result.Info);
    [result.MediumX, result.MediumZ] = deal(imager.MediumX, imager.MediumZ);
    result.Setup = tui.internal.core('tui.batch', 'resultSetup', {'inputs', imager.Inputs});
    status = TUI_Main('status');
    result.Version = status.Version;
    tui.internal.writeWhole('tui.batch', entry.Result, @(file) store(file, result));
end

function [recording, warnings] = loaded(file, job)
    [~] = tui.internal.warningLog();
    lastwarn('', '');
    recording = tui.internal.study.loadRecording('tui.batch', file, job, struct('IsForImage', true));
    warnings = tui.internal.warningLog();
    % A loader may call other parts of TUI. A host also remembers warnings of its own that are switched off.
    [message, identifier] = lastwarn();
    if strncmp(identifier, 'TUI:', 4) && ~any(strcmp(identifier, {warnings.Identifier}))
        warnings(end + 1) = struct('Identifier', identifier, 'Message', message);
    end
end

function letSecondPass(stamp)
    % A file's time counts whole seconds. Once its second is over, any change that the image misses has another time.
    % The file system's clock runs up to a tick behind.
    waits = stamp.Seconds + 1.02 - 86400 * now();
    waits = waits(waits > 0 & waits < 2);
    if ~isempty(waits)
        pause(max(waits));
    end
end

function device = ownDevice(worker)
    % Workers on one machine of a MATLAB cluster have consecutive tasks, whichever shares they are given.
    try
        task = getCurrentTask();
        worker = task.ID;
    catch
        % This is no worker of MATLAB's.
    end
    devices = TUI_Main('devices');
    device = find([devices.Gpus.Usable]);
    if ~isempty(device)
        device = device(mod(worker - 1, numel(device)) + 1);
    end
end

function store(file, result)
    if 4 * (2 - isreal(result.Image)) * numel(result.Image) >= 2^31
        error('TUI:tooLarge', ...
              'The image is over the 2 GB that a MAT file holds. Use fewer pixels, or split the frames.');
    end
    save(file, '-struct', 'result', '-v7');
    % Octave's save says nothing when the disk fills.
    try
        stored = load(file, '-mat');
        whole = all(isfield(stored, fieldnames(result))) && isequal(stored.Image, result.Image);
    catch
        whole = false;
    end
    if ~whole
        error('TUI:file', 'The result could not be written whole. Check that its disk has room.');
    end
end
