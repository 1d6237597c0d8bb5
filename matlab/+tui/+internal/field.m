function value = field(record, spellings, default)
    % FIELD  A struct's field under any of some spellings, in any letter case; DEFAULT if it is absent or empty.

    value = default;
    names = fieldnames(record);
    for name = reshape(names(ismember(lower(names), lower(cellstr(spellings)))), 1, [])
        if ~isempty(record.(name{1}))
            value = record.(name{1});
        end
    end
end
