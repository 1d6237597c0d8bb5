% FUNCTIONAL_RUN  An activation map: of three vessels under a skull, one's blood signal rises by 10% with a stimulus.
%   It takes about 1 GB of memory, and writes functional_run.png.

probe = tui.probe(0.3e-3, 32, 2.5e6);
[frameRate, blockLength, blocks] = deal(100, 100, 60);
stimulus = mod(0:blocks - 1, 20) >= 10;
paths = {[-3.5, 10.5; -3, 13; -4, 16], [0, 10.5; 0.5, 13; 0, 16], [3.5, 10.5; 3.5, 13; 4.5, 16]};
vessels = struct('Path', cellfun(@(mm) mm * 1e-3, paths, 'UniformOutput', false), 'Radius', 0.15e-3, ...
                 'Speed', {0.05, 0.06, -0.05}, 'Strength', 0.03);
vessels(2).Strength = 0.03 * sqrt(1 + 0.1 * repelem(stimulus, blockLength));
tissue = [(rand(600, 1) - 0.5) * 14e-3, (8 + 10 * rand(600, 1)) * 1e-3, 0.5 * randn(600, 1)];
[iq, Setup] = tui.simulate(probe, tissue, 'Vessels', vessels, 'FrameRate', frameRate, 'SkullDepth', 3e-3, ...
                           'TransmitDelays', zeros(1, 32), 'Fs', 4e6, 'DemodulationFrequency', 2.5e6, 'Noise', 3e-4);

% One power image for each second.
[x, z] = deal((-6:0.2:6) * 1e-3, (1:0.2:17) * 1e-3);
imager = tui.Imager(probe, x, z, Setup, 'OutputType', 'power', 'EnsembleLength', blockLength, ...
                    'ClutterFilter', 'svd', 'ClutterOrder', 2);
[power, info] = imager.reconstruct(iq);

% Each pixel's correlation with the stimulus, as a z-score.
smooth = reshape(convn(double(power), ones(11, 3), 'same'), [], blocks);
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
tui.show(sqrt(blood), x, z, 'DynamicRange', 25, 'Surfaces', info.Surfaces(1), 'Parent', subplot(1, 2, 1), ...
         'Power', blood .* active, 'Title', 'Active, over power Doppler', 'File', 'functional_run.png');
