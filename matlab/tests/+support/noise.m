function values = noise(dims, seed)
    % NOISE  Whole numbers from a normal distribution with a deviation of 1000, the same for a seed in every host.

    % RANDN differs between the hosts, so each index is hashed. Cubing permutes the residues of this prime, and doubles
    % hold their products exactly.
    prime = 2^26 - 5;
    values = zeros(dims);
    for first = 1:2^14:numel(values)
        some = first:min(first + 2^14 - 1, numel(values));
        codes = mod(some, prime);
        for key = mod([31415927, 27182818] * seed, prime)
            codes = codes + (key - prime);
            codes = mod(mod(codes .* codes, prime) .* codes, prime);
        end
        values(some) = round(1000 * sqrt(2) * erfinv((2 * codes + 1) / prime - 1));
    end
end
