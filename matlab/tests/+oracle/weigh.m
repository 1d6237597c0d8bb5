function weights = weigh(s, angles, inBone)
    % WEIGH  Each element's weight at each pixel of a scene, from its ray's angles to its own normal and in the bone.

    if ~isempty(s.Dir)
        weights = reshape(permute(double(s.Dir), [2, 1, 3, 4]), size(angles));
        return
    end
    limit = oracle.field(s.Setup, 'AcceptanceAngle', 40 * pi / 180);
    if isfield(s.Setup, 'FNumber')
        limit = atan(1 / (2 * s.Setup.FNumber));
    end
    u = abs(angles) / limit;
    grazing = (sin(inBone).^2 - sind(65)^2) / (sind(80)^2 - sind(65)^2);
    weights = (u <= 1) .* cos(pi / 2 * max(grazing, 0)).^2 .* (grazing < 1);
    switch oracle.field(s.Setup, 'Window', 'rectangular')
        case 'hann'
            weights = weights .* cos(pi * u / 2).^2;
        case 'tukey'
            weights = weights .* (1 + cos(pi * max(u - 0.75, 0) / 0.25)) / 2;
    end
end
