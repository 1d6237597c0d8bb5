function skull_demo(file)
    % SKULL_DEMO  Measure a simulated head's bone, image through it in a loop, and write its cortex to FILE.

    d = tui.sample('cortex_a');
    Setup = struct('ProcessingType', 2, 'SamplingFrequency', d.fs, 'CenterFrequency', d.fc, 'StartTime', d.t0, ...
                   'LenseThickness', d.lens_thickness, 'LenseSoundSpeed', d.c_lens, 'WaterSoundSpeed', d.c_skin, ...
                   'BrainSoundSpeed', d.c_brain);
    MediumX = (-14:0.15:14) * 1e-3;
    MediumZ = (0:0.15:39) * 1e-3;
    imager = tui.Imager(tui.probe('P4-1'), MediumX, MediumZ, Setup);
    report = imager.calibrate(d.rf);
    Setup.BoneSoundSpeed = report.BoneSoundSpeed;
    fprintf('The bone focuses best at %d m/s, which leaves depths uncertain by %.1f mm\n', report.BoneSoundSpeed, ...
            1e3 * report.DepthUncertainty);
    delete(imager);

    % The first call uploads the geometry. Every call finds the skull anew.
    times = zeros(1, 1000);
    for i = 1:numel(times)
        [Image, times(i), Info] = TUI_Main(i, Setup, MediumX, MediumZ, [], d.rf, [], [], d.element_x, d.element_z);
        if i >= 5 && sum(times(2:i)) > 3
            break
        end
    end
    fprintf('%.1f frames per second on the %s (%d x %d pixels, %d transmits, skull found in every frame)\n', ...
            1 / median(times(2:i)), Info.DeviceName, size(Image), size(d.rf, 3));

    ringing = Info.Reverberation.Depth;
    Setup.RemoveReverberation = true;
    [Image, ~, Info] = TUI_Main(1, Setup, MediumX, MediumZ, [], d.rf, [], [], d.element_x, d.element_z);
    fprintf('Reverberation hid the brain down to %.0f mm. With %.0f dB of it removed, it does to %.0f mm\n', ...
            1e3 * ringing, Info.Reverberation.Removed, 1e3 * Info.Reverberation.Depth);

    % An ordinary beamformer: one speed, and the lens as a fixed delay.
    Setup = struct('ProcessingType', 1, 'Fs', d.fs, 'Fc', d.fc, 'WaterSoundSpeed', d.c_brain, ...
                   'StartTime', d.t0 - 2 * d.lens_thickness * (1 / d.c_lens - 1 / d.c_brain));
    Plain = TUI_Main(1, Setup, MediumX, MediumZ, [], d.rf, [], [], d.element_x, d.element_z);
    clear TUI_Main;

    file = char(file);
    [~, ~, extension] = fileparts(file);
    if isempty(extension)
        file = [file, '.png'];
    end
    % The bone's echoes are far brighter than the brain's, so the scale is set by the deep brain's speckle.
    scale = {'Peak', 10 * median(reshape(Image(MediumZ > 22e-3, :), [], 1)), 'DynamicRange', 34};
    picture = figure('Visible', 'off', 'PaperUnits', 'inches', 'PaperPosition', [0, 0, 9, 5.2]);
    panel = @(k) axes('Position', [0.48 * k - 0.41, 0.1, 0.42, 0.82]);
    left = tui.show(Plain, MediumX, MediumZ, scale{:}, 'Title', 'One speed', 'Parent', panel(1));
    right = tui.show(Image, MediumX, MediumZ, scale{:}, 'Title', 'Corrected and cleaned', 'Parent', panel(2));
    for parent = [left.Axes, right.Axes]
        line(1e3 * d.truth.wires(:, 1), 1e3 * d.truth.wires(:, 2), 'Parent', parent, 'LineStyle', 'none', ...
             'Marker', 'o', 'MarkerSize', 12, 'Color', [0, 0.8, 1]);
    end
    % tui.show updates its picture in place, so the circles stay.
    tui.show(Image, MediumX, MediumZ, scale{:}, 'Surfaces', Info.Surfaces, 'Parent', right.Axes, 'File', file);
    close(picture);
    fprintf('Wrote %s\n', file);
end
