function outer = outerFace(surfaces)
    % OUTERFACE  The outer face alone of one frame's Surfaces, in a plane or in a volume.

    [x, y] = deal(surfaces.X, tui.internal.field(surfaces, 'Y', []));
    if isempty(y)
        outer = struct('X', x, 'Z', reshape(surfaces.Z(1:min(numel(x), end)), [], 1));
    else
        outer = struct('X', x, 'Y', y, 'Z', surfaces.Z(:, :, 1));
    end
end
