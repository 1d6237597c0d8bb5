function report = batch(files, outputFolder, probe, x, z, varargin)
    % BATCH  Image a study of many recordings, into one result file for each.
    %   report = TUI.BATCH(files, outputFolder, probe, x, z, Name, Value, ...) images each file as
    %   TUI.IMAGER(probe, x, z, Name, Value, ...) would, and prints its progress with the time left. x and z are the
    %   pixels in metres, along the array and into the body. files is a list of names, a pattern such as 'study/*.mat',
    %   a folder, or the output of DIR. probe may be [] if the files hold the elements. With 'MediumY', y each image
    %   is a volume, [Nz, Nx, Ny, frames].
    %
    %   A result is written whole or not at all. A rerun skips a file whose result has the same settings, unless the
    %   file has changed. A bad file, or one whose worker is killed, is reported, TUI:batchFailed warns at the end, and
    %   the others go on.
    %
    %     'Loader'      A function of a file's name. It returns RfData, or a struct with RfData and any settings of that
    %                   recording. Default: what TUI.READ reads, which is UFF, zea, PICMUS and MAT files. For its
    %                   options, give @(file) tui.read(file, 'Mode', 2). Your pairs win over the file, and the file over
    %                   the probe.
    %     'Workers'     How many processes share the files, each with a GPU of its own while there are enough. Default:
    %                   the size of MATLAB's open pool, else 1. In Octave, more than 1 takes the parallel package.
    %     'Overwrite'   true makes every result anew, as is needed after an edit of the loader's file. Default false.
    %     'Progress'    false prints nothing. Default true.
    %
    %   report has File, Result, Status ('done', 'skipped' or 'failed'), Identifier and Message for each file. The last
    %   two are those of its error, or else the last of its warnings and the text of them all. A result keeps its
    %   warnings in Info.Warnings, so a skipped file has them too.
    %   The result of scan.mat is the MAT file scan_tui.mat, with FormatVersion, Image, Info, MediumX, MediumZ, Setup,
    %   Settings, Source and Version. A volume's y is Setup.MediumY.
    %
    %   Example:
    %     study = tempname();  mkdir(study);
    %     d = tui.sample('no_bone');
    %     save(fullfile(study, 'scan.mat'), '-struct', 'd', '-v7');
    %     x = (-14:0.2:14) * 1e-3;  z = (0:0.2:48) * 1e-3;
    %     report = tui.batch(study, fullfile(study, 'images'), tui.probe('P4-1'), x, z, 'FNumber', 1);
    %     result = load(report(1).Result)
    %
    %   See also TUI.IMAGER, TUI.READ, TUI.FROMVERASONICS.

    if nargin < 5
        error('TUI:nrhs', 'tui.batch was given %d inputs; expected files, a folder, a probe, x, z and pairs.', nargin);
    end
    job = readJob(probe, x, z, varargin);
    endings = {'.mat', '.uff', '.hdf5', '.h5'};
    files = tui.internal.study.listFiles(files, endings(1:1 + 3 * isempty(job.Loader)));
    % With no MEX file, this fails once and not for every file.
    [~] = TUI_Main('status');
    folder = madeFolder(outputFolder);
    report = tui.internal.study.planBatch(files, folder, job);

    due = find(strcmp({report.Status}, ''));
    if job.Progress
        fprintf('tui.batch: %d files, of which %d are due\n', numel(report), numel(due));
    end
    report(due) = tui.internal.study.shareOut(job, report(due), folder);

    failed = find(strcmp({report.Status}, 'failed'));
    warned = nnz(~cellfun('isempty', {report.Identifier}) & ~strcmp({report.Status}, 'failed'));
    if job.Progress && warned > 0
        fprintf('tui.batch: %d of %d files have a warning; the report lists them\n', warned, numel(report));
    end
    if ~isempty(failed)
        [report(failed).Result] = deal('');
        warning('TUI:batchFailed', '%d of %d files failed; the report lists them. The first is %s: %s', ...
                numel(failed), numel(report), report(failed(1)).File, report(failed(1)).Message);
    end
end

function job = readJob(probe, x, z, given)
    job = struct('Loader', [], 'Workers', [], 'Overwrite', false, 'Progress', true);
    [inputs, job] = tui.internal.setup.settings('tui.batch', struct(), [{'MediumX', x, 'MediumZ', z}, given], job);
    [job.Inputs, job.Probe] = deal(inputs, struct());
    if ~isempty(probe)
        job.Probe = tui.internal.setup.probeInputs('tui.batch', probe);
    end
    job.Removed = tui.internal.setup.removed('tui.batch', given, job);
    if tui.internal.isText(job.Loader) && ~isempty(job.Loader)
        job.Loader = str2func(char(job.Loader));
    elseif ~isempty(job.Loader) && ~isa(job.Loader, 'function_handle')
        error('TUI:class', 'tui.batch: Loader is %s; expected a function, such as @myLoader.', ...
              tui.internal.describe(job.Loader));
    end
    for name = {'Overwrite', 'Progress'}
        if ~isequal(job.(name{1}), 0) && ~isequal(job.(name{1}), 1)
            error('TUI:value', 'tui.batch: %s is %s; expected true or false.', name{1}, ...
                  tui.internal.describe(job.(name{1})));
        end
    end
    if isempty(job.Workers)
        job.Workers = poolSize();
    end
    % Wrong pixels fail once, and not for every file.
    along = @(name) tui.internal.field(inputs, name, []);
    job.Workers = tui.internal.core('tui.batch', 'study', {'x', along('MediumX'), 'z', along('MediumZ'), ...
                                                           'MediumY', along('MediumY'), 'Workers', job.Workers});
end

function count = poolSize()
    try
        pool = gcp('nocreate');
        count = pool.NumWorkers;
    catch
        % There is no pool, or no Parallel Computing Toolbox.
        count = 1;
    end
end

function folder = madeFolder(folder)
    if ~tui.internal.isText(folder) || isempty(char(folder))
        error('TUI:class', 'tui.batch: outputFolder is %s; expected a folder''s name.', tui.internal.describe(folder));
    end
    folder = tui.internal.absolute(char(folder));
    [made, reason] = mkdir(folder);
    if ~made
        error('TUI:file', 'tui.batch cannot make the folder %s: %s. Name another.', folder, reason);
    end
end
