function [iq, imager, surfaces] = movingHead(varargin)
    % MOVINGHEAD  IQ of a small head from tui.simulate, to which any inputs go on, and an imager of its brain.
    %   There are 32 elements, two plane waves, and a skull from 3 to 7 mm. The tissue reaches from 8 to 22 mm.

    probe = tui.probe(0.3e-3, 32, 2.5e6);
    tissue = [[-9e-3, 8e-3] + support.uniform([800, 2], 1) .* [18e-3, 14e-3], support.noise([800, 1], 2) / 2000];
    rate = {'FrameRate', 500};
    if any(strcmp(varargin, 'PulseRepetitionFrequency'))
        rate = {};
    end
    rng(1);
    [iq, Setup, surfaces] = tui.simulate(probe, tissue, 'SkullDepth', 3e-3, 'Fs', 4e6, ...
                                         'DemodulationFrequency', 2.5e6, ...
                                         'TransmitDelays', tui.planeWaves(probe, [-5, 5] * pi / 180), 'Noise', 3e-4, ...
                                         'SkullEcho', [3, -1.8], rate{:}, varargin{:});
    imager = tui.Imager(probe, (-16:16) * 0.25e-3, (36:76) * 0.25e-3, Setup, 'Backend', support.backend());
end
