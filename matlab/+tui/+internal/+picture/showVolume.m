function h = showVolume(image, voxels, options)
    % SHOWVOLUME  TUI.SHOW for a volume that ONVOXELS has checked. Through is as VIEWPOINT gives it.
    %   The parent axes are hidden. They keep their place and the title, and each plane has its own axes over them.

    image = tui.internal.picture.magnitude('tui.show', double(image));
    flow = tui.internal.picture.doppler(options, @(~, values) double(values));
    depths = zeros(numel(voxels.x), numel(voxels.y), 0);
    if ~isempty(options.Surfaces)
        depths = tui.internal.picture.facesAt('tui.show', options.Surfaces, voxels.y, voxels.x);
    end
    [image, options.Peak] = tui.internal.picture.amplified(image, @() depthOf(voxels, options.Apex), options);
    planes = tui.internal.picture.planesOf(voxels);
    [state, scan] = deal(tui.internal.picture.lastDrawn(options.Parent, planes), []);
    if ~isempty(voxels.mesh)
        if ~isempty(state) && ~isempty(state.scan) && isequal(state.scan.given, voxels.mesh)
            scan = state.scan;
        else
            scan = tui.internal.picture.scanMesh(voxels);
        end
        [image, flow] = tui.internal.picture.convert(scan, image, flow);
        depths = within(depths, voxels.z, scan.covered);
    end
    through = options.Through;
    if ischar(through)
        through = tui.internal.picture.brightest(strength(image, flow));
    end
    [shown, views, scale] = shaded(image, flow, voxels, planes, through, options);

    if isempty(state)
        state = emptyPicture(tui.internal.picture.emptyAxes(options.Parent), voxels, planes);
    end
    h = state.handles;
    for k = 1:numel(planes)
        own = struct('Axes', h.Axes(k), 'Image', h.Image(k), 'Surfaces', h.Surfaces(k));
        faces = tui.internal.picture.faceLines(depths, voxels, planes(k), through);
        tui.internal.picture.paint(own, shown{k}, 1e3 * faces, views{k}, state.views{k});
        set(get(h.Axes(k), 'Title'), 'String', caption(voxels, planes(k), through));
    end
    tui.internal.picture.applyScale(h, scale, state.scale);
    if ~isempty(options.Title)
        tui.internal.picture.plainTitle(h.Parent, options.Title);
        set(get(h.Parent, 'Title'), 'Visible', 'on');
        state.letters = numel(char(options.Title));
    end
    state.room = tui.internal.picture.arrangePlanes(h, state.room, scale.headings, state.letters);
    [state.views, state.scale, state.scan] = deal(views, scale, scan);
    setappdata(h.Parent, 'tuiShow', state);
end

function depth = depthOf(voxels, apex)
    [x, y, depth] = tui.internal.picture.placesOf(voxels);
    if ~isempty(apex)
        depth = hypot(hypot(x - apex(1), depth - apex(3)), y - apex(2));
    end
end

function depths = within(depths, z, covered)
    % The surfaces end where a mesh does.
    rows = 1 + round((depths - z(1)) / (z(2) - z(1)));
    index = rows + numel(z) * reshape(0:numel(covered) / numel(z) - 1, size(covered, 2), []);
    seen = rows >= 1 & rows <= numel(z);
    seen(seen) = covered(index(seen));
    depths(~seen) = NaN;
end

function values = strength(image, flow)
    values = image;
    if ~isempty(flow.Power)
        values = flow.Power;
    elseif ~isempty(flow.Velocity)
        values = abs(flow.Velocity);
    end
end

function [shown, views, scale] = shaded(image, flow, voxels, planes, through, options)
    % The planes are shaded as one column of pixels, which gives them one scale of velocity.
    [views, shown] = deal(cell(size(planes)));
    [echoes, flows] = deal([], struct('Power', [], 'Velocity', [], 'Strongest', flow.Strongest));
    for k = 1:numel(planes)
        [across, down] = tui.internal.picture.planeAxes(voxels, planes(k));
        views{k} = tui.internal.picture.scan(across, down, false);
        [plane, own] = tui.internal.picture.flatten(image, flow, planes(k), through);
        [plane, own] = tui.internal.picture.convert(views{k}, plane, own);
        [echoes, flows.Power, flows.Velocity] = deal([echoes; plane(:)], [flows.Power; own.Power(:)], ...
                                                     [flows.Velocity; own.Velocity(:)]);
    end
    [pixels, scale] = tui.internal.picture.shades(echoes, flows, options);
    pixels = mat2cell(pixels, cellfun(@(view) numel(view.covered), views), 1);
    for k = 1:numel(planes)
        shown{k} = reshape(pixels{k}, size(views{k}.covered));
    end
end

function words = caption(voxels, along, through)
    names = 'xyz';
    words = ['max over ', names(along)];
    if ~isempty(through)
        ticks = voxels.(names(along));
        % Adding 0 makes -0 plain.
        words = sprintf('%s = %g mm', names(along), round(1e6 * ticks(through(along))) / 1e3 + 0);
    end
end

function state = emptyPicture(parent, voxels, planes)
    window = ancestor(parent, 'figure');
    set(parent, 'Visible', 'off');
    for k = numel(planes):-1:1
        [~, ~, names] = tui.internal.picture.planeAxes(voxels, planes(k));
        own = axes('Parent', get(parent, 'Parent'), 'Units', get(parent, 'Units'), 'Position', get(parent, 'Position'));
        parts(k) = tui.internal.picture.emptyPlane(own, names);
        title(own, ' ', 'FontWeight', 'normal');
        setappdata(own, 'tuiOwner', parent);
    end
    h = struct('Axes', [parts.Axes], 'Image', [parts.Image], 'Surfaces', [parts.Surfaces], ...
               'Colorbar', colorbar(parts(end).Axes), 'Parent', parent);
    % Whatever clears the parent deletes this, and the planes with it.
    text(0, 0, '', 'Parent', parent, 'Visible', 'off', 'DeleteFcn', @(~, ~) remove(h));
    set(window, 'CurrentAxes', parent);
    state = struct('kind', planes, 'handles', h, 'views', {cell(size(planes))}, 'scale', [], 'room', [], 'letters', 0);
end

function remove(h)
    if strcmp(get(ancestor(h.Parent, 'figure'), 'BeingDeleted'), 'off')
        delete(h.Axes(ishghandle(h.Axes)));
        set(h.Parent, 'Visible', 'on');
    end
end
