function weights = tapered(weights)
    % TAPERED  Rows of apodization, with 0 for each element that is as good as off.
    %   A window's ends are 0 only to within rounding, and some windows dip a little under it. Neither is a code.

    shares = weights .* sign(sum(weights, 2)) ./ max(abs(weights), [], 2);
    weights(shares > -0.1 & shares < 1e-6 & sum(weights, 2) ~= 0) = 0;
end
