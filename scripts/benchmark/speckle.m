function values = speckle(shape)
    % SPECKLE  Noise at four samples to a period, so far inside the band that a Hilbert transform and our filter agree.

    time = (-14:14)' / 10e6;
    pulse = exp(-0.5 * (time / 0.45e-6).^2) .* cos(2 * pi * 2.5e6 * time);
    values = reshape(filter(single(pulse / norm(pulse)), 1, randn(prod(shape), 1, 'single')), shape);
end
