function through = brightest(values)
    % BRIGHTEST  The indices along x, y and z of the largest value in a volume, [Nz, Nx, Ny].

    [~, index] = max(values(:));
    through = zeros(1, 3);
    [through(3), through(1), through(2)] = ind2sub(size(values), index);
end
