% SKULL_VOLUME  Six points under a skull that tilts and curves both ways, from a matrix probe of 32 x 32 elements. Both
%   surfaces are found in the recording. Writes skull_volume.png.

d = tui.sample('volume_a');

[x, y, z] = deal((-3.5:0.5:3.5) * 1e-3, (-3.5:0.5:3.5) * 1e-3, (3:0.2:22) * 1e-3);
imager = tui.Imager(tui.probe([0.3, 0.3] * 1e-3, [32, 32], d.fc), x, z, 'MediumY', y, 'Fs', d.fs, 'StartTime', d.t0, ...
                    'TransmitDelays', d.tx_delays, 'WaterSoundSpeed', 1560, 'BoneSoundSpeed', 3100, ...
                    'BrainSoundSpeed', 1540, 'OuterDepthRange', [3, 6] * 1e-3, 'BoneThicknessRange', [2, 4] * 1e-3);
[volume, info] = imager.reconstruct(d.rf);

found = tui.measure(volume, x, z, 'MediumY', y, 'Points', d.truth.points);
errors = sqrt(sum((found.Position - d.truth.points).^2, 2));
fprintf('The points are within %.2f mm of their places.\n', 1e3 * max(errors));
tui.show(volume, x, z, 'MediumY', y, 'Through', d.truth.points(1, :), 'Surfaces', info.Surfaces, 'DynamicRange', 55, ...
         'File', 'skull_volume.png');
