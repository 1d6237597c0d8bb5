function varargout = doctor()
    % DOCTOR  Check the install, and say how to fix what is missing.
    %   TUI.DOCTOR prints a line for the host, the MEX file, the NVIDIA driver, the GPUs, a small self-test on each back
    %   end, and the drawing of pictures. It leaves your sessions as they are.
    %
    %   [ok, checks] = TUI.DOCTOR also returns whether TUI can make images here, and a struct for each line:
    %
    %     Name, Finding
    %     Status          'ok'; 'missing', for what TUI can do without, such as a GPU; or 'failed'.
    %     Mend            What to do about it.
    %
    %   Example:
    %     tui.doctor
    %
    %   See also TUI.BUILD, TUI_MAIN.

    checks = [host(), module()];
    if strcmp(checks(end).Status, 'ok')
        checks = [checks, gpus()];
        if strcmp(checks(end).Status, 'ok')
            checks = [checks, selfTest('gpu')];
        end
        checks = [checks, selfTest('cpu')];
    end
    checks = [checks, pictures()];
    for check = checks
        fprintf('%-8s %-9s %s\n', check.Status, check.Name, check.Finding);
        if ~isempty(check.Mend)
            fprintf('%18s %s\n', '->', check.Mend);
        end
    end
    outputs = {~any(strcmp({checks.Status}, 'failed')), checks};
    varargout = outputs(1:nargout);
end

function check = outcome(name, finding, status, mend)
    if nargin < 3
        [status, mend] = deal('ok', '');
    end
    check = struct('Name', name, 'Status', status, 'Finding', finding, 'Mend', mend);
end

function check = host()
    hosts = {'MATLAB', 904, 'R2018a'; 'Octave', 700, '7'};
    [name, oldest, release] = hosts{1 + tui.internal.isOctave(), :};
    check = outcome('Host', sprintf('%s %s on %s', name, version(), computer()));
    if [100, 1] * sscanf(version(), '%d.%d', 2) < oldest
        check = outcome('Host', check.Finding, 'failed', sprintf('Install %s %s or later.', name, release));
    elseif tui.internal.isOctave() && ispc()
        check = outcome('Host', [check.Finding, ': Octave on Windows is not supported'], 'failed', ...
                        'Use MATLAB there, or Octave on Linux.');
    end
end

function check = module()
    file = tui.internal.toolboxFolder(['TUI_Main.', mexext()]);
    rebuild = 'Run tui.build, which needs Rust: see help tui.build.';
    try
        % Octave loads the file to say where it is.
        if ~strcmp(fileparts(which('TUI_Main')), fileparts(file))
            check = outcome('MEX', sprintf('%s hides this toolbox''s TUI_Main', which('TUI_Main')), 'failed', ...
                            'Take its folder off the path, or leave that folder.');
        elseif ~isfile(file)
            check = outcome('MEX', sprintf('there is no %s', file), 'failed', rebuild);
        else
            status = TUI_Main('status');
            check = outcome('MEX', sprintf('TUI %s, %s', status.Version, file));
        end
    catch problem
        check = outcome('MEX', ['it does not load: ', strrep(problem.message, newline(), ' ')], 'failed', rebuild);
    end
end

function checks = gpus()
    try
        devices = TUI_Main('devices');
    catch problem
        checks = trouble('Driver', problem.message, 'failed');
        return
    end
    if isempty(devices.CudaVersion)
        checks = outcome('Driver', 'no NVIDIA driver was found, so TUI runs on the CPU', 'missing', ...
                         'With an NVIDIA GPU, install driver 520 or later. No CUDA toolkit is needed.');
        return
    end
    checks = outcome('Driver', sprintf('NVIDIA, for CUDA %s', devices.CudaVersion));
    if ~isempty(devices.Problem)
        checks = [checks, trouble('GPU', [devices.Problem, '.'], 'missing')];
        return
    end
    notes = {', too old', ''};
    each = @(k, gpu) sprintf('%d: %s (compute capability %.1f%s)', k, gpu.Name, gpu.Capability, notes{1 + gpu.Usable});
    found = arrayfun(@(k) each(k, devices.Gpus(k)), 1:numel(devices.Gpus), 'UniformOutput', false);
    checks = [checks, outcome('GPU', strjoin(found, '; '))];
end

function check = trouble(name, message, status)
    % TUI_Main's messages give the cause in their first sentence, and then the mend.
    parts = [regexp(regexprep(message, '^TUI_Main: ', ''), '\. ', 'split', 'once'), {'Please report this.'}];
    check = outcome(name, parts{1}, status, parts{2});
end

function check = selfTest(backend)
    % A point under a skull that must be found: every stage runs.
    name = [upper(backend), ' test'];
    [probe, point] = deal(tui.probe(0.3e-3, 32, 2.5e6), [1e-3, 12e-3]);
    [x, z] = deal(point(1) + (-10:10) * 0.2e-3, point(2) + (-10:10) * 0.2e-3);
    try
        [rf, Setup] = tui.simulate(probe, point, 'SkullDepth', 3e-3, 'SkullThickness', 4e-3, ...
                                   'TransmitElement', 1:2:32, 'OuterDepthRange', [1, 5] * 1e-3);
        imager = tui.Imager(probe, x, z, Setup, 'Backend', backend);
        [image, info] = imager.reconstruct(rf);
        measured = tui.measure(image, x, z, 'Points', point);
    catch problem
        check = trouble(name, problem.message, 'failed');
        return
    end
    miss = norm(measured.Position - point);
    check = outcome(name, sprintf('%s puts a point under a skull %.2f mm from its place', info.DeviceName, 1e3 * miss));
    if ~(miss < 0.1e-3)
        check = outcome(name, check.Finding, 'failed', ...
                        'That should be under 0.1 mm. Please report it, with these lines.');
    end
end

function check = pictures()
    check = outcome('Pictures', 'figures can be drawn and written');
    if ~tui.internal.isOctave()
        return
    end
    mend = 'On Debian: apt-get install gnuplot-nox ghostscript fonts-freefont-otf';
    if isempty(available_graphics_toolkits()) || ...
        (~have_window_system() && ~any(strcmp(available_graphics_toolkits(), 'gnuplot')))
        check = outcome('Pictures', 'Octave has no graphics toolkit that works here', 'missing', mend);
    elseif isempty(file_in_path(getenv('PATH'), {'gs', 'gs.exe', 'gswin64c.exe'}))
        check = outcome('Pictures', 'Octave needs Ghostscript to write a picture', 'missing', mend);
    end
end
