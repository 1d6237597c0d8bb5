% FUNCTIONAL_RUN  An activation map: of three vessels under a skull, one's blood signal rises by 10% with a stimulus.
%   Writes functional_run.png.

probe = tui.probe(0.3e-3, 32, 2.5e6);
[frameRate, blockLength, blocks] = deal(100, 100, 60);
stimulus = mod(0:blocks - 1, 20) >= 10;
paths = {[-3.5, 10.5; -3, 13; -4, 16], [0, 10.5; 0.5, 13; 0, 16], [3.5, 10.5; 3.5, 13; 4.5, 16]};
vessels = struct('Path', cellfun(@(mm) mm * 1e-3, paths, 'UniformOutput', false), 'Strength', 0.04, ...
                 'Radius', {75e-6, 150e-6, 75e-6}, 'Speed', {0.05, 0.06, -0.05}, ...
                 'Profile', {'plug', 'parabolic', 'plug'});
vessels(2).Strength = 0.03 * sqrt(1 + 0.1 * repelem(stimulus, blockLength));
tissue = [(rand(600, 1) - 0.5) * 14e-3, (8 + 10 * rand(600, 1)) * 1e-3, 0.5 * randn(600, 1)];
scene = {'SkullDepth', 3e-3, 'TransmitDelays', zeros(1, 32), 'DemodulationFrequency', 2.5e6};

% One whole frame finds the skull. The run records only the vessels' depth.
[iq, Setup] = tui.simulate(probe, tissue, scene{:});
[x, z] = deal((-5.1:0.3:5.4) * 1e-3, (10.3:0.3:16.3) * 1e-3);
imager = tui.Imager(probe, x, z, Setup);
[~, info] = imager.reconstruct(iq);
[iq, Setup] = tui.simulate(probe, tissue, scene{:}, 'Vessels', vessels, 'FrameRate', frameRate, ...
                           'Fs', 3e6, 'StartTime', 10e-6, 'NumberOfSamples', 36, 'Noise', 3e-4);

% One power image for each second.
imager.set(Setup, 'Surfaces', info.Surfaces, 'OutputType', 'power', 'EnsembleLength', blockLength, ...
           'ClutterFilter', 'svd', 'ClutterOrder', 2);
power = imager.reconstruct(iq);

% Each pixel's correlation with the stimulus, as a z-score.
smooth = reshape(convn(double(power), ones(7, 3), 'same'), [], blocks);
[change, pattern] = deal(smooth - mean(smooth, 2), stimulus - mean(stimulus));
correlation = change * pattern' ./ max(sqrt(sum(change.^2, 2)) * norm(pattern), realmin);
score = reshape(atanh(correlation) * sqrt(blocks - 3), numel(z), numel(x));
blood = mean(power, 3);
active = score > 4 & blood > max(blood(:)) / 4;
trace = mean(smooth(active, :), 1);
trace = 100 * (trace / mean(trace(~stimulus)) - 1);
fprintf('The signal rises by %.1f%% in %d pixels\n', mean(trace(stimulus)), nnz(active));

subplot(1, 2, 2);
plot(1:blocks, trace, 'r', 1:blocks, 10 * stimulus, 'k');
xlabel('time (s)');
ylabel('change (%)');
ylim([-10, 20]);
tui.show(sqrt(blood), x, z, 'DynamicRange', 25, 'Power', blood .* active, 'Parent', subplot(1, 2, 1), ...
         'Title', 'Active, over power Doppler', 'File', 'functional_run.png');
