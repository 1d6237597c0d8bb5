function values = uniform(dims, seed)
    % UNIFORM  Numbers that are spread evenly from 0 to 1, the same in every host.
    values = (1 + erf(support.noise(dims, seed) / (1000 * sqrt(2)))) / 2;
end
