function job = forRecording(job, recording)
    % FORRECORDING  The job, with a Probe that has lost what a recording puts in its place.

    names = {};
    if recording.IsWhole
        % A probe from TUI.READ brings the sequence of its own file.
        names = [tui.internal.study.acquisitionNames(), ...
                 {'LensCorrection', 'BurstLength', 'EnsembleLength', 'FrameRate', 'PulseRepetitionFrequency'}];
    elseif isfield(recording.Inputs, 'ElementX') && isfield(job.Probe, 'ElementY')
        % The probe's y is of no other elements than its own.
        [theirs, ours] = deal(recording.Inputs.ElementX, job.Probe.ElementX);
        if ~(isfloat(theirs) && numel(theirs) == numel(ours) && all(abs(theirs(:) - ours(:)) <= 1e-6))
            names = {'ElementY'};
        end
    end
    job.Probe = rmfield(job.Probe, names(isfield(job.Probe, names)));
end
