function options = optionsWithY(caller, names, pairs)
    % OPTIONSWITHY  Read name-value pairs of some NAMES and of MediumY, which may be spelt Y. The rest are [].

    if mod(numel(pairs), 2) ~= 0 && isnumeric(pairs{1})
        error('TUI:nrhs', ['%s: %s follows x and z; expected name-value pairs. A volume takes x, z ', ...
                           'and ''MediumY'', y.'], caller, tui.internal.describe(pairs{1}));
    end
    options = tui.internal.options(caller, tui.internal.unset([names, {'MediumY', 'Y'}]), pairs);
    if isempty(options.MediumY)
        options.MediumY = options.Y;
    elseif ~isempty(options.Y)
        error('TUI:value', '%s: ''MediumY'' and ''Y'' are one option, and both were given. Give one.', caller);
    end
    options = rmfield(options, 'Y');
end
