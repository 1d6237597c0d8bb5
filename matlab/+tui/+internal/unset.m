function options = unset(names)
    % UNSET  A struct of some options with no values, for which the module takes its defaults.

    options = cell2struct(cell(size(names)), names, 2);
end
