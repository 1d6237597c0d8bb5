function recording = loadRecording(caller, file, job, options)
    % LOADRECORDING  What the module reads from a file: its Inputs under the user's, its data Rf, and Notes on the rest.
    %   JOB has the user's Probe, Inputs and Removed, and any Loader. OPTIONS are those of the module's command.

    inputs = {'file', tui.internal.nameBytes(file), 'probe', job.Probe, 'inputs', job.Inputs, ...
              'removed', strjoin(job.Removed, ' ')};
    if ~isempty(tui.internal.field(job, 'Loader', []))
        loaded = job.Loader(file);
        if ~isstruct(loaded)
            loaded = struct('RfData', {loaded});
        end
        inputs = [inputs, {'loaded', loaded}];
    end
    recording = tui.internal.core(caller, 'read', inputs, options);
    if isempty(recording)
        variables = tui.internal.study.variables(tui.internal.study.loadMat(file));
        recording = tui.internal.core(caller, 'read', [inputs, variables], options);
    end
    recording.Rf = tui.internal.study.pickedFrames(recording);
end
