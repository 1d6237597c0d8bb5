function [corners, weights, slopes] = meshCell(shape, indices)
    % MESHCELL  For rows of three fractional INDICES into an array of this SHAPE: rows of the eight voxels around
    %   each, their trilinear WEIGHTS, and for each index the weights' SLOPES along it.

    first = min(floor(indices), shape - 1);
    far = [0, 1, 0, 1, 0, 1, 0, 1; 0, 0, 1, 1, 0, 0, 1, 1; 0, 0, 0, 0, 1, 1, 1, 1];
    strides = cumprod([1, shape(1:2)]);
    corners = 1 + (first - 1) * strides' + strides * far;
    signs = 2 * far - 1;
    shares = arrayfun(@(k) {1 - far(k, :) + signs(k, :) .* (indices(:, k) - first(:, k))}, 1:3);
    weights = shares{1} .* shares{2} .* shares{3};
    if nargout > 2
        slopes = {signs(1, :) .* shares{2} .* shares{3}, signs(2, :) .* shares{1} .* shares{3}, ...
                  signs(3, :) .* shares{1} .* shares{2}};
    end
end
