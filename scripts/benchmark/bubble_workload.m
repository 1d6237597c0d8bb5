function w = bubble_workload(w, frames)
    % BUBBLE_WORKLOAD  Make 'bubble volumes' of the workload W, which is 'volume' with no Frames.
    %   It has so many FRAMES of 100 bubbles, in tissue and under a skull that sink by 0.05 mm.

    probe = tui.probe(0.3e-3, [32, 32], 3e6);
    delays = tui.planeWaves(probe, [0, 0; 1, 0; -1, 0; 0, 1; 0, -1] * 0.09);
    scene = {'TransmitDelays', delays, 'SkullDepth', 4e-3, 'SkullThickness', 3e-3, 'SkullTilt', [0.05, -0.03], ...
             'NumberOfSamples', 512};
    inBrain = @(count) ([-4.5, -4.5, 9] + [9, 9, 14] .* rand(count, 3)) * 1e-3;
    [still, setup] = tui.simulate(probe, [inBrain(3000), 0.03 * randn(3000, 1)], scene{:});
    spectrum = fft(still);
    spectrum(257:end, :) = 0;
    [still, gain] = deal(2 * ifft(spectrum), 2e4 / max(abs(still(:))));

    % Each bubble circles with a radius of 1 mm, at 20 to 50 mm/s and 500 frames a second.
    [middles, turns] = deal(inBrain(100), 2 * pi * rand(100, 1) + (0.04 + 0.06 * rand(100, 1)) * (1:frames));
    [one, other] = deal(randn(100, 3), randn(100, 3));
    [one, other] = deal(one ./ vecnorm(one, 2, 2), cross(one, other) ./ vecnorm(cross(one, other), 2, 2));
    [rf, noise] = deal(zeros([size(still), frames], 'int16'), 30 * randn(512, 8192, 'single'));
    for k = 1:frames
        places = middles + 1e-3 * (one .* cos(turns(:, k)) + other .* sin(turns(:, k)));
        bubbles = tui.simulate(probe, [places, 0.03 * ones(100, 1)], scene{:}, 'SkullEcho', [0, 0]);
        head = real(still * exp(-4i * pi * 3e6 / 1540 * 0.05e-3 * (k - 1) / frames));
        rf(:, :, :, k) = gain * (head + bubbles) + reshape(noise(:, randperm(8192, 5120)), size(head));
    end
    [w.Frames, w.ElementX] = deal({rf}, probe.ElementX);
    for name = fieldnames(setup)'
        w.Setup.(name{1}) = setup.(name{1});
    end
    [w.Setup.OutputType, w.Setup.ClutterFilter] = deal('bubbles', 'svd');
end
