function [times, places, slowness] = sheetEchoes(scene, back, points, seen)
    % SHEETECHOES  The echo of a face in a volume, as TUI.INTERNAL.BONE.LINEECHOES gives that of one in a plane.
    %   POINTS are rows [x y z] of a grid, a wavelength apart. SEEN has the grid's shape, and says where the face was
    %   measured. PLACES is NaN elsewhere.

    shape = size(seen);
    [times, places, slowness] = deal(zeros(size(scene.delays')));
    [riseX, riseY] = slopes(points(:, 3), points, shape);
    for t = 1:size(scene.delays, 1)
        on = find(~isnan(scene.delays(t, :)));
        [out, first] = min(back(:, on) + scene.delays(t, on), [], 2);
        [alongX, alongY] = slopes(out, points, shape);
        slope = sqrt(alongX.^2 + alongY.^2 - (alongX .* riseX + alongY .* riseY).^2 ./ (1 + riseX.^2 + riseY.^2));
        if numel(on) > 2
            rim = onRim(scene.x(on), scene.y(on));
            slope(rim(first)) = Inf;
        end
        [times(:, t), at] = tui.internal.specular(out, back, shape);
        at = min(max(round(at), 1), shape);
        places(:, t) = sub2ind(shape, at(:, 1), at(:, 2));
        slowness(:, t) = slope(places(:, t));
    end
    places(~seen(places)) = NaN;
end

function [alongX, alongY] = slopes(values, points, shape)
    [alongY, alongX] = gradient(reshape(values, shape), points(2, 1) - points(1, 1));
    [alongX, alongY] = deal(alongX(:), alongY(:));
end

function rim = onRim(x, y)
    % The elements that are outermost in some direction.
    turns = (0:31) * pi / 16;
    reach = x * cos(turns) + y * sin(turns);
    rim = any(reach >= max(reach, [], 1) - 1e-6, 2);
end
