function data = skull(depth, tiltDegrees, thickness, ripple, transmits)
    % SKULL  Simulate a skull by rays, in the form of skull_curved.mat. Lengths are in millimetres.
    %   The outer face is at DEPTH with a radius of 90 mm. The inner face is THICKNESS below it, and waves by
    %   RIPPLE every 12 mm. A THICKNESS of Inf has no inner face.
    %   Each surface is a row of scatterers. There are six wires, speckle, attenuation in the bone and noise.

    persistent hiss
    data = struct('fs', 10e6, 'fc', 2.5e6, 't0', 0, 'lens_thickness', 1.3e-3, 'c_lens', 970, 'c_skin', 1560, ...
                  'c_bone', 3200, 'c_brain', 1540, 'tx_element', round(linspace(1, 96, transmits)));
    data.element_x = ((1:96) - 48.5) * 0.295e-3;
    data.element_z = zeros(1, 96);
    outer = @(x) depth * 1e-3 + tand(tiltDegrees) * x + x.^2 / 0.18;
    inner = @(x) outer(x) + 1e-3 * (min(thickness, 100) + ripple * sin(2 * pi * x / 12e-3 + 1));
    x = (-18:0.12:18)' * 1e-3;
    data.truth = struct('surface_x', x, 'outer_z', outer(x), 'inner_z', inner(x), ...
                        'wires', [0 22; -6 26; 6 26; 0 32; -8 40; 3 44] * 1e-3);

    scatter = support.noise([600, 3], 7) / 1000;
    speckle = [15e-3 * erf(scatter(:, 1) / sqrt(2)), 1.5e-3 + 9e-3 * (1 + erf(scatter(:, 2) / sqrt(2)))];
    lens = 1.3e-3 + 0 * x;
    points = [x, lens; x, outer(x); x, inner(x); data.truth.wires; speckle];
    taper = min(1, (18e-3 - abs(x)) / 3e-3);
    strengths = [0.3 * taper; taper; -0.65 * taper * isfinite(thickness); 2 * ones(6, 1); 0.1 * scatter(:, 3)];

    medium = struct('surfaces', {{@(x) 1.3e-3 + 0 * x, outer, inner}}, 'speeds', [970, 1560, 3200, 1540], 'water', 2);
    [times, angles] = oracle.rays(medium, data.element_x, data.element_z, points(:, 1), points(:, 2), 0.1e-3);
    % 12 dB/cm in the bone.
    inBone = max(0, min(points(:, 2), inner(points(:, 1))) - outer(points(:, 1)));
    gains = cos(angles).^2 ./ sqrt(times / 1e-6) .* 10.^(-60 * inBone);
    rf = support.echoes(times(:, data.tx_element), times, strengths .* gains(:, data.tx_element), gains, 704);
    if ~isequal(size(hiss), size(rf))
        hiss = 2e-3 * support.noise(size(rf), 8);
    end
    data.rf = int16(6000 * rf / max(abs(rf(:))) + hiss);
end
