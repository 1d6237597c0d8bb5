function rows = joined(across, depths)
    % JOINED  Lines as one, in rows [across depth] with NaN after each. DEPTHS has a column for each line.

    rows = [repmat([across(:); NaN], size(depths, 2), 1), reshape([depths; NaN(1, size(depths, 2))], [], 1)];
end
