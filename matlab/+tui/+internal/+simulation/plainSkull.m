function surfaces = plainSkull(options, x, z, y)
    % PLAINSKULL  The Surfaces that the Skull options of TUI.SIMULATE describe, for elements at x, z and y.
    %   Y is empty in a plane. In a volume the tilt and the radius may have a second value, for y.

    ways = 1 + ~isempty(y);
    given = @(name, default) tui.internal.field(options, name, default);
    check = @(name, values, unit, most) tui.internal.numbers('tui.simulate', name, values, unit, ...
                                                             min(numel(values), most));
    depth = check('SkullDepth', options.SkullDepth, 'position', 1);
    slopes = [tan(check('SkullTilt', given('SkullTilt', 0), 'angle', ways)), 0];
    radii = given('SkullRadius', 90e-3);
    flat = false;
    if isfloat(radii)
        flat = radii(:)' == Inf;
        radii(flat) = 1;
    end
    radii = check('SkullRadius', radii, {5e-3, 1, 'metres, or Inf', 'If it is in millimetres, multiply by 1e-3.'}, ...
                  ways);
    radii(flat) = Inf;
    alongX = @(at) depth + slopes(1) * at + at.^2 / (2 * radii(1));
    alongY = @(at) slopes(2) * at + at.^2 / (2 * radii(end));
    over = @(elements, count) linspace(min(elements) - 5e-3, max(elements) + 5e-3, count)';

    layers = 0;
    if ~isequal(options.SkullThickness, Inf)
        layers = [0, check('SkullThickness', given('SkullThickness', 4e-3), 'length', 1)];
    end
    if isempty(y)
        [surfaces, under] = deal(struct('X', over(x, 201)), alongX(x));
        surfaces.Z = alongX(surfaces.X) + layers;
    else
        [surfaces, under] = deal(struct('X', over(x, 41), 'Y', over(y, 41)), alongX(x) + alongY(y));
        surfaces.Z = alongX(surfaces.X) + alongY(surfaces.Y') + reshape(layers, 1, 1, []);
    end
    if any(under <= z)
        error('TUI:value', 'tui.simulate: the skull cuts the array. Give more SkullDepth, or less SkullTilt.');
    end
end
