function h = showPlane(image, x, y, z, options)
    % SHOWPLANE  TUI.SHOW for an image, or for the slice of a volume at Y. An image has a Y of [].

    [image, flow, x, z, listed] = readFrame(image, x, z, options);
    [faces, ringing] = deal(zeros(0, 2), NaN);
    if ~isempty(options.Surfaces)
        [depths, across] = tui.internal.picture.facesAt('tui.show', options.Surfaces, y);
        faces = tui.internal.picture.joined(1e3 * across, 1e3 * permute(depths, [1, 3, 2]));
        ringing = 1e3 * reverberationDepth(options.Surfaces);
    end
    state = tui.internal.picture.lastDrawn(options.Parent, 'plane');
    if ~isempty(state) && isequal(state.view.given, {x, z}) && state.listed == listed
        view = state.view;
    else
        view = tui.internal.picture.scan(x, z, listed);
    end
    apex = tui.internal.field(options, 'Apex', view.apex);
    [image, options.Peak] = tui.internal.picture.amplified(image, @() depthOf(x, y, z, listed, apex), options);
    [image, flow] = tui.internal.picture.convert(view, image, flow);
    [shown, scale] = tui.internal.picture.shades(image, flow, options);

    if isempty(state)
        state = emptyPicture(tui.internal.picture.emptyAxes(options.Parent));
    end
    h = state.handles;
    tui.internal.picture.paint(h, shown, faces, view, state.view);
    tui.internal.picture.drawLine(h.Reverberation, view.x(:), 0 * view.x(:) + ringing, view);
    tui.internal.picture.applyScale(h, scale, state.scale);
    if ~isempty(options.Title)
        tui.internal.picture.plainTitle(h.Axes, options.Title);
        state.letters = numel(char(options.Title));
    end
    state.room = tui.internal.picture.arrange(h, state.room, scale.headings, state.letters);
    [state.view, state.listed, state.scale] = deal(view, listed, scale);
    setappdata(h.Axes, 'tuiShow', state);
end

function [image, flow, x, z, listed] = readFrame(image, x, z, options)
    given = tui.internal.field(options, {'Power', 'Velocity'}, []);
    if isempty(image) && ~isempty(given)
        listed = tui.internal.pixelList.isList('tui.show', given, x, z);
        if listed
            image = zeros(size(x));
        else
            image = zeros(numel(z), numel(x));
        end
    else
        listed = tui.internal.pixelList.isList('tui.show', image, x, z);
    end
    [image, x, z] = tui.internal.picture.envelope('tui.show', image, x, z, listed);
    checked = @(name, values) tui.internal.picture.onGrid('tui.show', name, values, x, z, listed);
    flow = tui.internal.picture.doppler(options, checked);
end

function depth = reverberationDepth(surfaces)
    % NaN unless it reaches under the whole of the bone.
    depth = tui.internal.field(surfaces, 'Reverberation', NaN);
    if ~isequaln(depth, NaN)
        depth = tui.internal.numbers('tui.show', 'Surfaces.Reverberation', depth, 'position');
    end
    if ~(depth > max(surfaces.Z(:)))
        depth = NaN;
    end
end

function depth = depthOf(x, y, z, listed, apex)
    if ~listed
        z = z';
    end
    depth = z;
    if ~isempty(apex)
        depth = hypot(x - apex(1), z - apex(end));
    end
    if numel(apex) == 3
        depth = hypot(depth, y - apex(2));
    end
end

function state = emptyPicture(parent)
    room = struct('Position', get(parent, 'Position'));
    h = tui.internal.picture.emptyPlane(parent, 'xz');
    h.Reverberation = line(NaN, NaN, 'Parent', parent, 'Color', [1, 0.6, 0], 'LineWidth', 2, 'LineStyle', '--', ...
                           'Marker', 'none');
    h.Colorbar = colorbar(parent);
    state = struct('kind', 'plane', 'handles', h, 'view', [], 'scale', [], 'room', room, 'letters', 0);
end
