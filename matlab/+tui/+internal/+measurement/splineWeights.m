function [used, weights] = splineWeights(axis, places)
    % SPLINEWEIGHTS  The pixels of an axis that a cubic spline reads for a row of PLACES, and a column of their weights
    %   for each place. Those are NaN beyond the axis.

    used = max(1, nnz(axis <= min(places)) - 4):min(numel(axis), nnz(axis <= max(places)) + 5);
    weights = ones(size(places));
    if ~isscalar(axis)
        weights = spline(axis(used), eye(numel(used)), places);
    end
    weights(:, places < axis(1) | places > axis(end)) = NaN;
end
