function values = options(caller, values, pairs)
    % OPTIONS  Read name-value pairs, in any letter case, over a struct of defaults.

    names = fieldnames(values);
    if mod(numel(pairs), 2) ~= 0
        error('TUI:nrhs', '%s: the options must be name-value pairs, but the last has no value.', caller);
    end
    for k = 1:2:numel(pairs)
        if ~ischar(pairs{k}) && ~isa(pairs{k}, 'string')
            error('TUI:class', '%s: an option''s name is a %s; expected one of %s.', ...
                  caller, class(pairs{k}), strjoin(names', ', '));
        end
        known = strcmpi(regexprep(char(pairs{k}), '^lense', 'Lens', 'ignorecase'), names);
        if ~any(known)
            error('TUI:value', '%s: there is no option ''%s''; expected one of %s.', ...
                  caller, char(pairs{k}), strjoin(names', ', '));
        end
        values.(names{known}) = pairs{k + 1};
    end
end
