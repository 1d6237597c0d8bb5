function value = field(record, spellings, default)
    % FIELD  A struct's field under any of some spellings, in any letter case; DEFAULT if it is absent or empty.

    value = default;
    names = fieldnames(record);
    isMeant = false(size(names));
    for spelling = reshape(cellstr(spellings), 1, [])
        isMeant = isMeant | strcmpi(names, spelling{1});
    end
    for name = reshape(names(isMeant), 1, [])
        if ~isempty(record.(name{1}))
            value = record.(name{1});
        end
    end
end
