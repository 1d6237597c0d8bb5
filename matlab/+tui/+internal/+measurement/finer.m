function fine = finer(axis)
    % FINER  An axis with 32 steps between each two of its pixels.

    fine = interp1(axis, 1:1 / 32:numel(axis));
end
