function head = roughHead(seed, pitch, width, rms, frames)
    % ROUGHHEAD  Bubbles under a rough screen, from 32 x 32 elements at 2 MHz and nine diverging waves, as IQ at Fc.
    %   The screen lies on the inner face. It is noise that is blurred by a Gaussian of WIDTH, with an RMS in periods.
    %   HEAD has the Probe, the Setup, the bubbles' Iq, the true Faces, and the echoes of still Points in PointIq.

    probe = tui.probe(pitch, [32, 32], 2e6);
    [across, along] = ndgrid([-1, 0, 1] * 8 * pitch);
    delays = tui.divergingWaves(probe, [across(:), along(:), -60 * pitch * ones(9, 1)]);
    sites = (-14:0.25:14) * 1e-3;
    [x, y] = ndgrid(sites);
    blur = exp(-((sites' - sites) / width).^2 / 2);
    screen = blur * support.noise(size(x), seed) * blur;
    under = max(abs(x), abs(y)) < 16 * pitch;
    trend = [ones(nnz(under), 1), x(under), y(under)] \ screen(under);
    screen = screen - trend(1) - trend(2) * x - trend(3) * y;
    outer = 5e-3 + 0.04 * x + (x.^2 + y.^2) / 0.2;
    faces = struct('X', sites, 'Y', sites, 'Z', cat(3, outer, outer + 3e-3), ...
                   'Delay', screen / std(screen(under)) * rms / 2e6);

    record = @(points, varargin) tui.simulate(probe, points, 'Surfaces', faces, 'TransmitDelays', delays, 'Fs', 2e6, ...
                                              'DemodulationFrequency', 2e6, 'NumberOfSamples', 128, varargin{:});
    bubbles = [-6e-3, -6e-3, 20e-3] + [12e-3, 12e-3, 22e-3] .* support.uniform([8, 3, frames], seed + 100);
    [iq, Setup] = record(bubbles, 'SkullEcho', [0, 0]);
    hiss = complex(support.noise(size(iq), 1), support.noise(size(iq), 2)) / 1000;
    iq = iq + 0.1 * max(abs(iq(:))) * hiss;
    points = [0, 0, 24; 3, -2, 30; -3, 3, 35; -2, -3, 40] * 1e-3;
    head = struct('Probe', probe, 'Setup', Setup, 'Iq', iq + record([0, 0, 60e-3, 0]), 'Faces', faces, ...
                  'Points', points, 'PointIq', record(points, 'SkullEcho', [0, 0]));
end
