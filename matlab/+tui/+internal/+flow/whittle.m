function costs = whittle(models, data)
    % WHITTLE  [models, columns]: Whittle's negative log likelihood for each bin, at the best scale. A match has 0.

    bins = size(data, 1);
    costs = log((1 ./ models)' * data / bins) + (sum(log(models), 1)' - sum(log(data), 1)) / bins;
end
