function values = bridged(values)
    % BRIDGED  A row with straight lines across its NaN, and level ones at its ends. One that is all NaN becomes 0.

    known = find(~isnan(values));
    if isempty(known)
        values(:) = 0;
    else
        values = interp1([0, known, numel(values) + 1], values(known([1, 1:end, end])), 1:numel(values));
    end
end
