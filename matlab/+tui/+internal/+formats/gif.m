function bytes = gif(image, voxels, options)
    % GIF  The bytes of an animated GIF, with the colours and the scan conversion of TUI.SHOW.
    %   The image is [Nz, Nx, Ny, frames], on VOXELS.

    quantity = tui.internal.choice('tui.export: Quantity', options.Quantity, {'echo', 'power', 'velocity'});
    if strcmp(quantity, 'echo') && isreal(image) && any(image(:) < 0)
        error('TUI:value', ['tui.export: the image has negative values; expected an envelope or a complex image. ', ...
                            'For a velocity, give ''Quantity'', ''velocity''.']);
    elseif ~strcmp(quantity, 'echo') && (~isreal(image) || (strcmp(quantity, 'power') && any(image(:) < 0)))
        error('TUI:value', 'tui.export: the image is complex or negative, so it is no %s. Check ''Quantity''.', ...
              quantity);
    end
    peak = tui.internal.field(options, 'Peak', double(max([abs(reshape(image(isfinite(image)), [], 1)); 0])));
    peak(peak == 0) = 1;
    scales = struct('DynamicRange', tui.internal.field(options, 'DynamicRange', 60), 'Peak', peak, 'VelocityLimit', ...
                    peak, ...
                    'PowerRange', tui.internal.field(options, 'DynamicRange', 30), ...
                    'Colormap', tui.internal.picture.palette(options.Colormap));
    [along, through] = lineOfSight(voxels, options);
    gridded = @deal;
    if ~isempty(voxels.mesh)
        scan = tui.internal.picture.scanMesh(voxels);
        gridded = @(echo, flow) tui.internal.picture.convert(scan, echo, flow);
    end
    if ischar(through) && ~isscalar(voxels.y)
        [most, ~] = gridded(max(abs(double(image)), [], 4), struct('Power', [], 'Velocity', []));
        through = tui.internal.picture.brightest(most);
    end
    [x, z] = tui.internal.picture.planeAxes(voxels, along);
    view = tui.internal.picture.scan(x, z, voxels.listed);
    [down, across] = squared(view.z, view.x);
    pictures = zeros(numel(down), numel(across), 1, size(image, 4), 'uint8');
    for k = 1:size(image, 4)
        [echo, flow] = deal(zeros(size(image(:, :, :, k))), struct('Power', [], 'Velocity', [], 'Strongest', peak));
        if strcmp(quantity, 'echo')
            echo = abs(double(image(:, :, :, k)));
        else
            flow.([upper(quantity(1)), quantity(2:end)]) = double(image(:, :, :, k));
        end
        if ~isscalar(voxels.y)
            [echo, flow] = gridded(echo, flow);
            [echo, flow] = tui.internal.picture.flatten(echo, flow, along, through);
        end
        [echo, flow] = tui.internal.picture.convert(view, echo, flow);
        [shown, scale] = tui.internal.picture.shades(echo, flow, scales);
        pictures(:, :, 1, k) = floor(256 * (shown(down, across) - scale.limits(1)) / diff(scale.limits));
    end
    % Octave's imwrite reads signs such as % and [ in a name, so it is never given the user's. Viewers ignore a delay
    % of under 2 hundredths.
    scratch = [tempname(), '.gif'];
    inputs = {pictures, scale.map, scratch, 'gif'};
    if tui.internal.isOctave()
        % It would give every indexed frame the colours that the first one uses. MATLAB takes no other kind.
        colours = uint8(255 * scale.map);
        pictures = reshape(colours(uint16(pictures(:)) + 1, :), numel(down), numel(across), [], 3);
        inputs = {permute(pictures, [1, 2, 4, 3]), scratch, 'gif', 'Compression', 'lzw'};
    end
    imwrite(inputs{:}, 'LoopCount', Inf, ...
            'DelayTime', min(655, max(2, round(100 / tui.internal.field(options, 'FrameRate', 10))) / 100));
    bytes = tui.internal.takeBytes('tui.export', scratch);
end

function [along, through] = lineOfSight(voxels, options)
    % ALONG is 1, 2 or 3 for x, y or z. THROUGH is as VIEWPOINT gives it.
    [names, planes] = deal({'x', 'y', 'z'}, tui.internal.picture.planesOf(voxels));
    name = tui.internal.choice('tui.export: Along', tui.internal.field(options, 'Along', names{planes(1)}), names);
    along = find(strcmp(name, names));
    if isscalar(voxels.y) && along ~= 2
        error('TUI:value', ['tui.export: Along is ''%s'', but MediumY gives one slice, which is seen along y. ', ...
                            'Leave it out.'], name);
    end
    through = tui.internal.picture.viewpoint('tui.export', options, voxels, 'projection');
end

function [down, across] = squared(z, x)
    % The rows and columns that make square pixels of the finer spacing, with 2048 at most along a side.
    counts = [numel(z), numel(x)];
    steps = [z(end) - z(1), x(end) - x(1)] ./ (counts - 1);
    steps(isnan(steps)) = min([steps, 1]);
    sizes = counts .* steps / min(steps);
    sizes = max(1, round(sizes * min(1, 2048 / max(sizes))));
    down = ceil(((1:sizes(1)) - 0.5) * counts(1) / sizes(1));
    across = ceil(((1:sizes(2)) - 0.5) * counts(2) / sizes(2));
end
