% SUPER_RESOLUTION  Microbubbles map two vessels a third of a wavelength apart, 30 mm under a skull.
%   The head drifts and pulses by 0.3 mm. Power Doppler shows the vessels as one, and with no correction for the skull
%   and the motion the tracks are misplaced and blurred. Writes super_resolution.png.

probe = tui.probe('P4-1');
[frameRate, wavelength] = deal(500, 1540 / 2.5e6);
[centre, direction] = deal([1e-3, 40e-3], [sind(25), cosd(25)]);
beside = wavelength / 6 * [direction(2), -direction(1)];
path = centre + [-2.5e-3; 2.5e-3] * direction;
vessels = struct('Path', {path - beside, path + beside}, 'Radius', 10e-6, 'Speed', {0.04, -0.06}, 'Profile', 'plug', ...
                 'Bubbles', 0.4);
tissue = [centre + (rand(200, 2) - 0.5) * 8e-3, randn(200, 1)];
scene = {'SkullDepth', 6e-3, 'SkullTilt', 3 * pi / 180, 'TransmitDelays', tui.planeWaves(probe, [-5, 5] * pi / 180), ...
         'Fs', 3.5e6, 'DemodulationFrequency', 2.5e6};

% One whole frame finds the skull. The run records only the vessels' depth.
[iq, Setup] = tui.simulate(probe, tissue, scene{:});
[x, z] = deal(centre(1) + (-12:12) * wavelength / 2, centre(2) + (-16:12) * wavelength / 2);
imager = tui.Imager(probe, x, z, Setup);
[~, info] = imager.reconstruct(iq);
time = (0:1999)' / frameRate;
motion = [0.3e-3 * time / 4, 0.15e-3 * sin(2 * pi * 1.2 * time), 0 * time];
[iq, Setup] = tui.simulate(probe, tissue, scene{:}, 'Vessels', vessels, 'FrameRate', frameRate, ...
                           'Motion', motion, 'StartTime', 46e-6, 'NumberOfSamples', 44, 'Noise', 0.02);
imager.set(Setup, 'OutputType', 'filtered', 'EnsembleLength', 500, 'Surfaces', info.Surfaces);
plain = tui.Imager(probe, x, z, 'Fs', 3.5e6, 'StartTime', 46e-6, 'TransmitDelays', Setup.TransmitDelays, ...
                   'NumberOfSurfaces', 0, 'OutputType', 'filtered', 'EnsembleLength', 500, 'MotionCorrection', 'none');

[mapX, mapZ] = deal(centre(1) + (-2.5:0.03:2.5) * 1e-3, centre(2) + (-4.5:0.03:2.5) * 1e-3);
ways = {plain, 'uncorrected'; imager, 'corrected'};
for k = 1:2
    frames = ways{k, 1}.reconstruct(iq);
    tracks = tui.track(tui.localize(frames, x, z), frameRate);
    [density, speed] = tui.vesselMap(tracks, mapX, mapZ);
    power = interp2(x, z, mean(abs(frames).^2, 3), mapX, mapZ', 'spline');
    tui.show(sqrt(max(power, 0)), mapX, mapZ, 'DynamicRange', 15, 'Colormap', 'hot', 'Parent', subplot(2, 2, k), ...
             'Title', ['Power, ', ways{k, 2}]);
    tui.show(sqrt(density), mapX, mapZ, 'DynamicRange', 15, 'Colormap', 'hot', 'Parent', subplot(2, 2, 2 + k), ...
             'Title', ['Tracks, ', ways{k, 2}], 'File', 'super_resolution.png');
end
