function [inputs, x, z, y] = probeInputs(caller, probe)
    % PROBEINPUTS  A probe, or its name, as inputs of an upload, with its elements' centres as checked rows.
    %   Y is empty unless it is a matrix probe, or the inputs are those of a volume.

    if tui.internal.isText(probe)
        probe = tui.probe(probe);
    end
    if ~isstruct(probe) || ~isscalar(probe)
        error('TUI:class', '%s: the probe is %s; expected a struct from tui.probe. Check the order of the inputs.', ...
              caller, tui.internal.describe(probe));
    end
    layers = {probe};
    if isfield(probe, 'Setup') && isstruct(probe.Setup) && isscalar(probe.Setup)
        % What TUI.READ gives. Its type 1, or its lens with no surface, only says what medium it knew of, and leaves the
        % user free to give more.
        layers = {probe.Setup, rmfield(probe, intersect({'Setup', 'RfData', 'FramesInFile'}, fieldnames(probe)))};
        if isequal(tui.internal.field(probe.Setup, 'ProcessingType', []), 1)
            layers = [layers, {'ProcessingType', []}];
        elseif isLensAlone(probe.Setup)
            layers = [layers, {'ProcessingType', [], 'NumberOfSurfaces', []}];
        end
    end
    inputs = tui.internal.setup.settings(caller, struct(), layers);
    if ~all(isfield(inputs, {'ElementX', 'ElementZ'}))
        error('TUI:missingField', '%s: the probe lacks ElementX or ElementZ. Make it with tui.probe.', caller);
    end
    x = tui.internal.numbers(caller, 'probe.ElementX', inputs.ElementX, 'position', Inf);
    z = tui.internal.numbers(caller, 'probe.ElementZ', inputs.ElementZ, 'position', numel(x));
    y = [];
    % A matrix probe of one row is known by its two pitches.
    if tui.internal.setup.isVolume(inputs) || (isfield(inputs, 'ElementY') && ...
                                               numel(tui.internal.field(inputs, 'Pitch', [])) == 2)
        y = tui.internal.numbers(caller, 'probe.ElementY', tui.internal.field(inputs, 'ElementY', 0 * x), ...
                                 'position', numel(x));
    end
end

function yes = isLensAlone(Setup)
    % Whether its type, and its count of no surfaces, are those that an imager would choose from the rest.
    chosen = {'ProcessingType', 'NumberOfSurfaces'};
    yes = all(isfield(Setup, chosen)) && isequal(Setup.NumberOfSurfaces, 0) && ...
        isequaln(tui.internal.setup.split(rmfield(Setup, chosen)), Setup);
end
