function gif(file, movie, voxels, options)
    % GIF  Write an animated GIF, with the colours and the scan conversion of TUI.SHOW.
    %   The MOVIE is as TUI.EXPORT makes it, on VOXELS.

    quantity = tui.internal.choice('tui.export: Quantity', options.Quantity, {'echo', 'power', 'velocity'});
    % A frame is held a few times over, as doubles.
    frameBytes = 40 * prod(movie.shape(1:3));
    TUI_Main('room', frameBytes);
    frame = @(k) double(movie.part(1:movie.shape(1), k));
    peak = tui.internal.field(options, 'Peak', checkedPeak(movie, frame, quantity));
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
        most = abs(frame(1));
        for k = 2:movie.shape(4)
            most = max(most, abs(frame(k)));
        end
        [most, ~] = gridded(most, struct('Power', [], 'Velocity', []));
        through = tui.internal.picture.brightest(most);
    end
    [x, z] = tui.internal.picture.planeAxes(voxels, along);
    view = tui.internal.picture.scan(x, z, voxels.listed);
    [down, across] = squared(view.z, view.x);
    TUI_Main('room', frameBytes + 64 * numel(view.covered) + 2 * numel(down) * numel(across));

    rate = tui.internal.field(options, 'FrameRate', 10);
    [played, playedRate] = playable(movie.shape(4), rate);
    painter = struct('quantity', quantity, 'scales', scales, 'isVolume', ~isscalar(voxels.y), 'gridded', gridded, ...
                     'along', along, 'through', through, 'view', view, 'down', down, 'across', across);
    picture = @(k) coloured(frame(played(k)), painter);
    tui.internal.formats.throughModule(file, @(passing) store(passing, picture, numel(played), playedRate));
    if numel(played) < movie.shape(4)
        warning('TUI:framesSkipped', ...
                ['tui.export: a GIF shows 50 frames a second at most, so to keep the speed of %g it has %d of the ', ...
                 '%d frames. To see them all in slow motion, give a ''FrameRate'' of 50 or less.'], ...
                rate, numel(played), movie.shape(4));
    end
end

function peak = checkedPeak(movie, frame, quantity)
    % The largest finite magnitude, if the values can be those of the quantity.
    [peak, isNegative] = deal(0, false);
    for k = 1:movie.shape(4)
        values = frame(k);
        isNegative = isNegative || (~movie.isComplex && any(values(:) < 0));
        values = abs(values(:));
        peak = max([peak, max(values(isfinite(values)))]);
    end
    if strcmp(quantity, 'echo') && isNegative
        error('TUI:value', ['tui.export: the image has negative values; expected an envelope or a complex image. ', ...
                            'For a velocity, give ''Quantity'', ''velocity''.']);
    elseif ~strcmp(quantity, 'echo') && (movie.isComplex || (strcmp(quantity, 'power') && isNegative))
        error('TUI:value', 'tui.export: the image is complex or negative, so it is no %s. Check ''Quantity''.', ...
              quantity);
    end
end

function [played, rate] = playable(frames, rate)
    % Viewers slow a GIF of over 50 frames a second down to 10. So a faster one has fewer frames, evenly spread, at
    % the rate that makes them last as long as all would.
    count = min(frames, max(1, floor(frames * 50 / rate)));
    played = 1 + floor((0:count - 1) * frames / count);
    rate = min(50, rate * (count / frames));
end

function store(passing, picture, count, rate)
    name = tui.internal.formats.nameBytes(passing);
    for k = 1:count
        [indices, colours] = picture(k);
        TUI_Main('gif', name, indices', colours', rate, k - 1, count);
    end
end

function [indices, colours] = coloured(values, painter)
    % One frame, as indices from 0 into rows of colours, which are the same for every frame.
    [echo, flow] = deal(zeros(size(values)), struct('Power', [], 'Velocity', [], 'Strongest', painter.scales.Peak));
    if strcmp(painter.quantity, 'echo')
        echo = abs(values);
    else
        flow.([upper(painter.quantity(1)), painter.quantity(2:end)]) = values;
    end
    if painter.isVolume
        [echo, flow] = painter.gridded(echo, flow);
        [echo, flow] = tui.internal.picture.flatten(echo, flow, painter.along, painter.through);
    end
    [echo, flow] = tui.internal.picture.convert(painter.view, echo, flow);
    [shown, scale] = tui.internal.picture.shades(echo, flow, painter.scales);
    indices = uint8(floor(256 * (shown - scale.limits(1)) / diff(scale.limits)));
    [indices, colours] = deal(indices(painter.down, painter.across), uint8(255 * scale.map));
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
