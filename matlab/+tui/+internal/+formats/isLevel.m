function level = isLevel(y)
    % ISLEVEL  Whether elements share one y, as those of a row do, but for the rounding of a file's numbers.

    level = all(abs(double(y(:)) - double(y(1))) <= 1e-6);
end
