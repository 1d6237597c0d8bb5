function errors = surfaceErrors(surfaces, truth)
    % SURFACEERRORS  The rms error of the outer and the inner surface over x = +-10 mm.

    inside = abs(surfaces.X) <= 10e-3;
    exact = interp1(truth.surface_x(:), [truth.outer_z(:), truth.inner_z(:)], surfaces.X(inside), 'spline');
    errors = sqrt(mean((surfaces.Z(inside, :) - exact).^2, 1));
end
