% FUNCTIONAL_RUN  An activation map: of three vessels under a skull, one's blood signal rises by 15% with a stimulus.
%   The head slides by 0.2 mm in step with the task. It takes about 1 GB of memory, and writes functional_run.png.

probe = tui.probe(0.3e-3, 32, 2.5e6);
[frameRate, blockLength, blocks] = deal(100, 100, 60);
stimulus = mod(0:blocks - 1, 20) >= 10;
task = repelem(stimulus, blockLength);
% The blood answers about 5 s late, and then undershoots.
seconds = (0:32 * frameRate) / frameRate;
response = (seconds.^5 / factorial(5) - seconds.^15 / factorial(15) / 6) .* exp(-seconds);
answer = filter(response / sum(response), 1, task);
paths = {[-3.5, 10.5; -3, 13; -4, 16], [0, 10.5; 0.5, 13; 0, 16], [3.5, 10.5; 3.5, 13; 4.5, 16]};
vessels = struct('Path', cellfun(@(mm) mm * 1e-3, paths, 'UniformOutput', false), 'Radius', 0.15e-3, ...
                 'Speed', {0.05, 0.06, -0.05}, 'Strength', 0.03);
vessels(2).Strength = 0.03 * sqrt(1 + 0.15 * answer);
tissue = [(rand(600, 1) - 0.5) * 14e-3, (8 + 10 * rand(600, 1)) * 1e-3, 0.5 * randn(600, 1)];
[iq, Setup] = tui.simulate(probe, tissue, 'Vessels', vessels, 'FrameRate', frameRate, 'SkullDepth', 3e-3, ...
                           'Motion', task' * [0.2e-3, 0, 0], 'TransmitDelays', zeros(1, 32), 'Fs', 4e6, ...
                           'DemodulationFrequency', 2.5e6, 'Noise', 3e-4);

% One power image for each second, each where the head lay at the start.
[x, z] = deal((-6:0.2:6) * 1e-3, (1:0.2:17) * 1e-3);
imager = tui.Imager(probe, x, z, Setup, 'OutputType', 'power', 'EnsembleLength', blockLength);
[power, info] = imager.reconstruct(iq);

smooth = convn(double(power), ones(11, 3), 'same');
[score, fit] = tui.activation(smooth, stimulus, frameRate / blockLength, 'Motion', info.Motion);
blood = mean(power, 3);
active = score > 4 & blood > max(blood(:)) / 4;
fprintf('The signal rises by %.1f%% in %d pixels\n', 100 * mean(fit.Change(active)), nnz(active));

courses = reshape(smooth, [], blocks);
trace = mean(courses(active, :), 1);
subplot(1, 2, 2);
plot(1:blocks, 100 * (trace / mean(trace(1:10)) - 1), 'r', 1:blocks, 15 * stimulus, 'k');
xlabel('time (s)');
ylabel('change (%)');
ylim([-15, 25]);
tui.show(sqrt(blood), x, z, 'DynamicRange', 25, 'Surfaces', info.Surfaces(1), 'Parent', subplot(1, 2, 1), ...
         'Map', score, 'Threshold', 4, 'Title', 'z, over power Doppler', 'File', 'functional_run.png');
