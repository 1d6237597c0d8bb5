function bounds = runs(isSet)
    % RUNS  A column [first; last] for each run of true values in a row.

    edges = diff([0, isSet, 0]);
    bounds = [reshape(find(edges > 0), 1, []); reshape(find(edges < 0), 1, []) - 1];
end
