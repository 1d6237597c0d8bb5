% PLANE_WAVE_DOPPLER  Two vessels under a skull, in still tissue that is 30 dB stronger. Writes plane_wave_doppler.png.

probe = tui.probe('P4-1');
delays = tui.planeWaves(probe, [-6, 0, 6] * pi / 180, 1540);
[frames, frameRate] = deal(16, 1000);

% Each row of a page is a scatterer, [x z strength], and each page is a frame. Blood runs both ways at 12 cm/s.
seconds = reshape(0:frames - 1, 1, 1, []) / frameRate;
tissue = [(rand(600, 1) - 0.5) * 22e-3, (14 + 18 * rand(600, 1)) * 1e-3, 0.3 * randn(600, 1)];
points = repmat(tissue, 1, 1, frames);
direction = [cosd(35), sind(35)];
for vessel = [2e-3, 20e-3, 0.12; -2e-3, 26e-3, -0.12]'
    along = (rand(150, 1) - 0.5) * 14e-3 + vessel(3) * seconds;
    across = (rand(150, 1) - 0.5) * 1.5e-3;
    places = vessel(1:2)' + along .* direction + across .* [-direction(2), direction(1)];
    points = [points; places, repmat(0.005 * randn(150, 1), 1, 1, frames)]; %#ok<AGROW>
end
% A long pulse, as is usual for Doppler: a short one's speckle leans to low frequencies, and reads too slow.
[rf, Setup] = tui.simulate(probe, points, 'SkullDepth', 6e-3, 'TransmitDelays', delays, 'PulseBandwidth', 0.35);

[x, z] = deal((-12:0.2:12) * 1e-3, (0:0.2:33) * 1e-3);
imager = tui.Imager(probe, x, z, Setup, 'Window', 'tukey');
anatomy = imager.reconstruct(rf(:, :, :, 1));
imager.set('OutputType', 'velocity', 'FrameRate', frameRate);
[velocity, info] = imager.reconstruct(rf);

fprintf('Along z, the blood runs at %.1f cm/s each way\n', 100 * 0.12 * direction(2));
tui.show(anatomy, x, z, 'Surfaces', info.Surfaces, 'Velocity', velocity, 'Power', info.Power, ...
         'VelocityLimit', 0.1, 'File', 'plane_wave_doppler.png');
