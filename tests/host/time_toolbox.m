function time_toolbox()
    % TIME_TOOLBOX  Print the best of three times of the simulator, the spectrum and a vessel map.
    %   It needs a toolbox and matlab/tests on the path, so two releases can be set side by side.

    [row, matrix, small] = deal(tui.probe('P4-1'), tui.probe(0.3e-3, [32, 32], 3e6), tui.probe(0.38e-3, 32, 2e6));
    points = [-11e-3, 14e-3, -0.3] + support.uniform([600, 3], 1) .* [22e-3, 18e-3, 0.6];
    waves = tui.planeWaves(row, (-10:5:10) * pi / 180);
    timed('600 points, 96 elements in turn', @() tui.simulate(row, points, 'SkullDepth', 6e-3));
    timed('600 points, 5 plane waves', @() tui.simulate(row, points, 'SkullDepth', 6e-3, 'TransmitDelays', waves));
    waves = tui.planeWaves(matrix, [0, 0; 0, 0.1; 0.1, 0]);
    timed('a skull under 32 x 32 elements', ...
          @() tui.simulate(matrix, [1, -1, 12] * 1e-3, 'SkullDepth', 4e-3, 'TransmitDelays', waves));

    speed = 0.35 + 0.45 * exp(-((mod((0:8799) / 2800 + 0.85, 1) - 0.15) / 0.08).^2);
    artery = struct('Path', [2.3, 25.3; -2.3, 18.7] * 1e-3, 'Radius', 0.6e-3, 'Speed', speed, 'Strength', 0.03);
    record = @() tui.simulate(small, points .* [0.5, 0.8, 1], 'SkullDepth', 5e-3, 'TransmitDelays', zeros(1, 32), ...
                              'DemodulationFrequency', 2e6, 'Noise', 2e-4, 'Vessels', artery, 'FrameRate', 4000, ...
                              'PulseBandwidth', 0.3, 'Fs', 1.6e6);
    timed('an artery in 8,800 frames', record);
    [iq, Setup, Surfaces] = record();
    [x, z] = deal((-3:3) * 0.25e-3, 22e-3 + (-3:3) * 0.25e-3);
    imager = tui.Imager(small, x, z, Setup, 'Surfaces', Surfaces, 'OutputType', 'filtered', 'Backend', 'cpu', ...
                        'ClutterFilter', 'highpass', 'ClutterCutoff', 50, 'EnsembleLength', 400, 'EnsembleStep', 200);
    frames = imager.reconstruct(iq);
    timed('its spectrum', @() tui.spectrum(frames, x, z, [0, 22e-3, 0.8e-3], 'FrameRate', 4000, 'Fc', 2e6));

    draws = support.uniform([5000, 4], 2) - 0.5;
    tracks = struct('Position', cell(5000, 1), 'Velocity', []);
    for k = 1:numel(tracks)
        tracks(k).Position = [0, 30e-3] + 10e-3 * draws(k, 1:2) + (0:39)' * 1e-4 * draws(k, 3:4);
        tracks(k).Velocity = repmat(0.1 * draws(k, 3:4), 40, 1);
    end
    timed('5,000 tracks on 1,001 x 1,001 pixels', @() tui.vesselMap(tracks, (-500:500) * 1e-5, (2500:3500) * 1e-5));
end

function timed(name, work)
    seconds = Inf;
    for trial = 1:3
        started = tic();
        [~] = work();
        seconds = min(seconds, toc(started));
    end
    fprintf('%-40s %6.0f ms\n', name, 1e3 * seconds);
end
