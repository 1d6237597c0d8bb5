% ARTERY_SPECTRUM  A transcranial Doppler exam: the spectrum of a pulsing artery, in a brain that pulses too.
%   Writes artery_spectrum.png.

probe = tui.probe(0.38e-3, 32, 2e6);
[frameRate, slant] = deal(4000, 35 * pi / 180);
time = (0:2.2 * frameRate - 1) / frameRate;
phase = mod(time / 0.7 + 0.85, 1);
speed = 0.35 + 0.45 * exp(-((phase - 0.15) / 0.08).^2) + 0.2 * exp(-((phase - 0.4) / 0.2).^2);
% The blood runs towards the probe.
artery = struct('Path', [0, 22e-3] + [4e-3; -4e-3] * [sin(slant), cos(slant)], 'Radius', 0.6e-3, 'Speed', speed, ...
                'Strength', 0.03);
tissue = [(rand(600, 1) - 0.5) * 14e-3, (10 + 17 * rand(600, 1)) * 1e-3, 0.3 * randn(600, 1)];
scene = {'SkullDepth', 5e-3, 'BoneAttenuation', 1000, 'TransmitDelays', tui.planeWaves(probe, [-8, 8] * pi / 180), ...
         'DemodulationFrequency', 2e6, 'Noise', 2e-4};

% A short pulse finds the skull. Doppler takes a long one, and its power finds the artery.
[x, z] = deal((-7:0.25:7) * 1e-3, (1:0.25:28) * 1e-3);
[iq, Setup] = tui.simulate(probe, tissue, scene{:});
imager = tui.Imager(probe, x, z, Setup);
[anatomy, info] = imager.reconstruct(iq);
[iq, Setup] = tui.simulate(probe, tissue, scene{:}, 'Vessels', artery, 'PulseRepetitionFrequency', 2 * frameRate, ...
                           'BrainMotion', sin(2 * pi * time' / 0.7) * [0, 0.05e-3, 0], 'PulseBandwidth', 0.3, ...
                           'Fs', 1.6e6);
imager.set(Setup, 'Surfaces', info.Surfaces, 'OutputType', 'power', 'ClutterFilter', 'highpass', 'ClutterCutoff', 50);
power = imager.reconstruct(iq(:, :, :, 1:400));

% The gate alone is then imaged: first for the angle between the flow and the beam, and then for its frames.
gate = [0, 22e-3, 0.8e-3];
[gateX, gateZ] = deal(gate(1) + (-5:5) * 0.25e-3, gate(2) + (-5:5) * 0.25e-3);
imager.set('MediumX', gateX, 'MediumZ', gateZ, 'OutputType', 'vector');
[~, flow] = imager.reconstruct(iq);
imager.set('OutputType', 'filtered', 'EnsembleLength', 400, 'EnsembleStep', 200);
s = tui.spectrum(imager.reconstruct(iq), gateX, gateZ, gate, 'FrameRate', frameRate, 'Fc', 2e6, 'Angle', flow.Angle);
fprintf('Peak systolic %.0f cm/s, end diastolic %.0f cm/s, pulsatility index %.2f\n', ...
        -100 * [s.PeakSystolic, s.EndDiastolic], s.PulsatilityIndex);

tui.show(s, 'Parent', subplot(1, 3, 2:3));
tui.show(anatomy, x, z, 'Power', power, 'Surfaces', info.Surfaces, 'DynamicRange', 40, ...
         'Parent', subplot(1, 3, 1), 'File', 'artery_spectrum.png');
