function profiles = vesselProfiles()
    % VESSELPROFILES  [speeds, kinds]: the share of a gate's echo that comes from each 48th of the top speed, from 0 on.
    %   The kinds are parabolic flow across a plane and across a tube, a blunter flow, and last a plug. The gate may
    %   hear the rim less well than the middle.

    radii = ((1:960)' - 0.5) / 960;
    rims = [0, 0.8, 1.7, 3, 0, 1.5, 3, 0, 1.5];
    dimensions = [1, 1, 1, 1, 2, 2, 2, 1, 1];
    exponents = [2, 2, 2, 2, 2, 2, 2, 4, 4];
    profiles = zeros(49, numel(rims) + 1);
    for k = 1:numel(rims)
        shares = radii.^(dimensions(k) - 1) .* exp(-rims(k) * radii.^2);
        profiles(:, k) = accumarray(1 + round(48 * (1 - radii.^exponents(k))), shares / sum(shares), [49, 1]);
    end
    profiles(end, end) = 1;
end
