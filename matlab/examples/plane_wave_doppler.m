% PLANE_WAVE_DOPPLER  Colour and vector Doppler of two vessels under a skull, in a head that moves at 2 mm/s.
%   Writes plane_wave_doppler.png.

probe = tui.probe('P4-1');
[frames, frameRate, direction] = deal(48, 1000, [cosd(35), sind(35)]);
% Blood runs both ways at 12 cm/s, through tissue that is 30 dB stronger.
vessels = struct('Path', {[2e-3, 20e-3] + [-6e-3; 6e-3] * direction, [-2e-3, 26e-3] + [-6e-3; 6e-3] * direction}, ...
                 'Radius', 0.75e-3, 'Speed', {0.12, -0.12}, 'Strength', 0.01, 'Profile', 'plug');
tissue = [(rand(600, 1) - 0.5) * 22e-3, (14 + 18 * rand(600, 1)) * 1e-3, 0.3 * randn(600, 1)];
% A long pulse, as is usual for Doppler: a short one's speckle leans to low frequencies, and reads too slow.
[iq, Setup] = tui.simulate(probe, tissue, 'Vessels', vessels, 'FrameRate', frameRate, 'SkullDepth', 6e-3, ...
                           'Motion', (0:frames - 1)' / frameRate * [1.6e-3, 1.2e-3, 0], 'PulseBandwidth', 0.35, ...
                           'TransmitDelays', tui.planeWaves(probe, [-6, 0, 6] * pi / 180), 'Fs', 3e6, ...
                           'DemodulationFrequency', 2.5e6);

[x, z] = deal((-12:0.2:12) * 1e-3, (0:0.2:33) * 1e-3);
imager = tui.Imager(probe, x, z, Setup, 'Window', 'tukey');
anatomy = imager.reconstruct(iq(:, :, :, 1));
imager.set('OutputType', 'velocity');
[velocity, info] = imager.reconstruct(iq);
imager.set('OutputType', 'vector');
vector = imager.reconstruct(iq);

speed = hypot(vector(:, :, 1), vector(:, :, 2));
fprintf('The blood runs at %.1f cm/s\n', 100 * median(speed(info.Power > max(info.Power(:)) / 5)));
tui.show(anatomy, x, z, 'Surfaces', info.Surfaces, 'Velocity', velocity, 'Vector', vector, 'Power', info.Power, ...
         'PowerRange', 10, 'VelocityLimit', 0.12, 'File', 'plane_wave_doppler.png');
