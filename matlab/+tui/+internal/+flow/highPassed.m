function samples = highPassed(samples, edge)
    % HIGHPASSED  [frames, pixels] less a moving mean, which leaves all from EDGE up, in turns from frame to frame.
    %   A dropped frame, which is all zeros, does not count in the mean and stays as it is.

    [count, reach] = deal(size(samples, 1), round(1 / edge));
    isRecorded = any(samples, 2);
    window = cos(pi / 2 * (-reach:reach)' / (reach + 1)).^2;
    % The length is one that the FFT is quick at.
    unit = 2^max(0, nextpow2(count) - 3);
    points = unit * ceil((count + 2 * reach) / unit);
    sums = ifft(fft([double(isRecorded), samples], points, 1) .* fft(window, points, 1), [], 1);
    sums = sums(reach + (1:count), :);
    samples = isRecorded .* (samples - sums(:, 2:end) ./ max(real(sums(:, 1)), 1e-6));
end
