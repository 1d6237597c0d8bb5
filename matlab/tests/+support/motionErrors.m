function errors = motionErrors(found, truth, places)
    % MOTIONERRORS  The rms distances along x and z between where two motions in a plane take some places.
    %   Those are rows of [x z].

    [x, z] = deal(places(:, 1)', places(:, 2)');
    across = @(m) m(:, 1) + cos(m(:, 3)) * x - sin(m(:, 3)) * z;
    along = @(m) m(:, 2) + sin(m(:, 3)) * x + cos(m(:, 3)) * z;
    errors = [norm(across(found) - across(truth), 'fro'), norm(along(found) - along(truth), 'fro')] / ...
        sqrt(size(truth, 1) * numel(x));
end
