function values = hiss(dims, seed)
    % HISS  Complex noise with an rms of 1, from the seeds SEED and SEED + 1.

    values = complex(support.noise(dims, seed), support.noise(dims, seed + 1)) / 1000 / sqrt(2);
end
