function options = optionsWithY(caller, defaults, pairs, forVolumes)
    % OPTIONSWITHY  Read name-value pairs over DEFAULTS and MediumY, which may be spelt Y.
    %   The options that FORVOLUMES names are refused without it.

    for k = 1:2:numel(pairs)
        if tui.internal.isText(pairs{k}) && strcmpi(pairs{k}, 'Y')
            pairs{k} = 'MediumY';
        end
    end
    if mod(numel(pairs), 2) ~= 0 && isnumeric(pairs{1})
        error('TUI:nrhs', ['%s: %s follows x and z; expected name-value pairs. A volume takes x, z and ', ...
                           '''MediumY'', y.'], caller, tui.internal.describe(pairs{1}));
    end
    defaults.MediumY = [];
    options = tui.internal.options(caller, defaults, pairs);
    for name = forVolumes
        if isempty(options.MediumY) && ~isempty(tui.internal.field(options, name, []))
            error('TUI:missingField', '%s: %s is for a volume, so give ''MediumY'' too.', caller, name{1});
        end
    end
end
