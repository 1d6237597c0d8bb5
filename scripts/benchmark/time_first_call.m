function time_first_call(file, backend)
    % TIME_FIRST_CALL  Time this process's first call, on 'aperture', and save the seconds in FILE.

    w = workload('aperture arrays=1');
    w.Setup.Backend = backend;
    started = tic;
    TUI_Main(1, w.Setup, w.X, w.Z, [], w.Frames{1}, w.Dir, [], w.ElementX, 0 * w.ElementX);
    seconds = toc(started);
    save(file, '-v6', 'seconds');
end
