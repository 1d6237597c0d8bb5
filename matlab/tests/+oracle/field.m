function value = field(setup, name, default)
    % FIELD  A field of Setup, or its default.

    value = default;
    if isfield(setup, name)
        value = setup.(name);
    end
end
