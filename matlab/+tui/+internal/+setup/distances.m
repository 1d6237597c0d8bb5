function lengths = distances(points, x, z, y)
    % DISTANCES  From each row of points to each element, as [points, elements].
    %   The rows are [x z] where the elements' y is empty, and else [x y z].

    lengths = hypot(x - points(:, 1), z - points(:, end));
    if ~isempty(y)
        lengths = hypot(lengths, y - points(:, 2));
    end
end
