function inputs = probeInputs(caller, probe)
    % PROBEINPUTS  A probe, its name, or what TUI.READ gives, as inputs of an upload.

    if tui.internal.isText(probe)
        probe = tui.probe(probe);
    end
    if ~isstruct(probe) || ~isscalar(probe)
        error('TUI:class', '%s: the probe is %s; expected a struct from tui.probe. Check the order of the inputs.', ...
              caller, tui.internal.describe(probe));
    end
    Setup = [];
    if isfield(probe, 'Setup') && isstruct(probe.Setup) && isscalar(probe.Setup)
        Setup = probe.Setup;
        probe = rmfield(probe, intersect({'Setup', 'RfData', 'FramesInFile'}, fieldnames(probe)));
    end
    inputs = tui.internal.core(caller, 'probeInputs', {'probe', probe, 'Setup', Setup});
end
