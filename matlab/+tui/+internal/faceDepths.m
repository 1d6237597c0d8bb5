function depths = faceDepths(faces, sites)
    % FACEDEPTHS  The depths of whole FACES, as TUI.INTERNAL.FACEGRID gives them, at rows [x y]: [sites, surfaces].
    %   Each is a spline both ways, which goes on along its tangents as in TUI_Main.

    [alongX, alongY] = deal(basis(faces.X, sites(:, 1)), basis(faces.Y, sites(:, 2)));
    depths = zeros(size(sites, 1), size(faces.Z, 3));
    for k = 1:size(faces.Z, 3)
        depths(:, k) = sum((alongX * faces.Z(:, :, k)) .* alongY, 2);
    end
end

function weights = basis(knots, at)
    % What each knot's value adds at each place, as [places, knots].
    if isscalar(knots)
        weights = ones(size(at));
        return
    end
    curve = spline(knots', eye(numel(knots)));
    value = @(places) reshape(ppval(curve, places'), numel(knots), [])';
    within = min(max(at, min(knots)), max(knots));
    weights = value(within) + (at - within) .* (value(within + 1e-7) - value(within - 1e-7)) / 2e-7;
end
