function values = lengths(vectors)
    % LENGTHS  The length of each row, of two values or three.

    values = hypot(vectors(:, 1), vectors(:, 2));
    if size(vectors, 2) > 2
        values = hypot(values, vectors(:, 3));
    end
end
