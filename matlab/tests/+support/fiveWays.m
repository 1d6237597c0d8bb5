function ways = fiveWays(probe)
    % FIVEWAYS  Rows [x y] from -1 to 1, by which to spread five waves: a cross for a matrix, and a line for one row.
    ways = [0, 0; -1, 0; 1, 0; 0, -1; 0, 1];
    if all(probe.ElementY == probe.ElementY(1))
        ways = [(-1:0.5:1)', zeros(5, 1)];
    end
end
