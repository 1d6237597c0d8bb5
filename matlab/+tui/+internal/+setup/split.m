function [Setup, geometry] = split(inputs)
    % SPLIT  Part the inputs of an upload into Setup, with an imager's defaults, and the other inputs of TUI_Main.

    names = tui.internal.setup.namesOf('Geometry');
    for name = names
        geometry.(name{1}) = tui.internal.field(inputs, name, []);
    end
    Setup = rmfield(inputs, names(isfield(inputs, names)));
    pairs = tui.internal.setup.asPairs(inputs);
    defaults = TUI_Main('defaults', pairs{:});
    for name = reshape(fieldnames(defaults), 1, [])
        Setup.(name{1}) = defaults.(name{1});
    end
end
