function soak(calls, cycles)
    % SOAK  Many calls with a bad one every tenth, then many uploads and clears. Nothing may change or grow. Linux only.

    onGpu = strcmp(getenv('TUI_TEST_BACKEND'), 'gpu');
    if onGpu
        % Another library keeps the context, as MATLAB's GPU support would, and reads the free memory.
        neighbour('start');
    end
    s = support.with(support.layered(4), 'MediumX', (-2:2) * 0.2e-3, 'MediumZ', (1:16) * 0.7e-3);
    image = support.call(s);
    bad = {{1, rmfield(s.Setup, 'CenterFrequency'), s.RfData}, {0, s.Setup, NaN * s.RfData}, {1, s.Setup, NaN * ...
                                                                                              s.RfData}, ...
           {0, s.Setup, s.RfData(2:end, :, :)}, {0, s.Setup, {}}, {0, struct('SessionId', 7), s.RfData}};
    % The allocators of the host and the driver reach their working size first.
    exercise(s, image, bad, 300, 10);
    before = usage(onGpu);
    exercise(s, image, bad, calls, cycles);
    after = usage(onGpu);
    fprintf('%s, %d calls and %d clears: host memory %+.1f MB, device memory %+.1f MB, threads %+d, files %+d\n', ...
            s.Setup.Backend, calls, cycles, after - before);
    assert(all(abs(after - before) <= [5, 5, 0, 0]), 'Something was not given back.');
    if onGpu
        neighbour('stop');
    end
end

function exercise(s, image, bad, calls, cycles)
    support.call(s);
    for i = 1:calls
        if mod(i, 10) > 0
            assert(isequal(support.frame(s.RfData), image), 'Call %d gave another image.', i);
            continue
        end
        [flag, setup, rf] = bad{mod(i / 10, numel(bad)) + 1}{:};
        id = 'none';
        try
            TUI_Main(flag, setup, s.MediumX, s.MediumZ, [], rf, [], [], s.ElementX, s.ElementZ);
        catch problem
            id = problem.identifier;
        end
        assert(strncmp(id, 'TUI:', 4) && ~strcmp(id, 'TUI:internal'), 'Bad call %d raised %s.', i, id);
    end
    for i = 1:cycles
        assert(isequal(support.call(s), image), 'Upload %d gave another image.', i);
        clear TUI_Main;
    end
end

function used = usage(onGpu)
    % Host and device megabytes, threads and open files.
    report = fileread('/proc/self/status');
    read = @(name) str2double(regexp(report, ['(?<=', name, ':)\s*\d+'], 'match', 'once'));
    used = [read('VmRSS') / 1e3, 0, read('Threads'), numel(glob('/proc/self/fd/*'))];
    if onGpu
        used(2) = -neighbour('free') / 1e6;
    end
end
