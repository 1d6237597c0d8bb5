function h = showVolume(picture, options)
    % SHOWVOLUME  Draw the module's PICTURE of a volume.
    %   The parent axes are hidden. They keep their place and the title, and each plane has its own axes over them.

    planes = picture.Planes;
    state = tui.internal.picture.lastDrawn(options.Parent, {planes.Names});
    if isempty(state)
        state = emptyPicture(tui.internal.picture.emptyAxes(options.Parent), {planes.Names});
    end
    h = state.handles;
    for k = 1:numel(planes)
        own = struct('Axes', h.Axes(k), 'Image', h.Image(k), 'Surfaces', h.Surfaces(k), 'Arrows', h.Arrows(k));
        state.views{k} = tui.internal.picture.paint(own, planes(k), state.views{k});
        set(get(h.Axes(k), 'Title'), 'String', planes(k).Caption);
    end
    state.scale = tui.internal.picture.applyScale(h, picture, state.scale);
    if ~isempty(options.Title)
        tui.internal.picture.plainTitle(h.Parent, options.Title);
        set(get(h.Parent, 'Title'), 'Visible', 'on');
        state.letters = numel(char(options.Title));
    end
    state.room = tui.internal.picture.arrangePlanes(h, state.room, {picture.Headings.Text}, state.letters);
    setappdata(h.Parent, 'tuiShow', state);
end

function state = emptyPicture(parent, planes)
    window = ancestor(parent, 'figure');
    set(parent, 'Visible', 'off');
    for k = numel(planes):-1:1
        own = axes('Parent', get(parent, 'Parent'), 'Units', get(parent, 'Units'), 'Position', get(parent, 'Position'));
        parts(k) = tui.internal.picture.emptyPlane(own, planes{k});
        title(own, ' ', 'FontWeight', 'normal');
        setappdata(own, 'tuiOwner', parent);
    end
    h = struct('Axes', [parts.Axes], 'Image', [parts.Image], 'Surfaces', [parts.Surfaces], ...
               'Arrows', [parts.Arrows], 'Colorbar', colorbar(parts(end).Axes), 'Parent', parent);
    % Whatever clears the parent deletes this, and the planes with it.
    text(0, 0, '', 'Parent', parent, 'Visible', 'off', 'DeleteFcn', @(~, ~) remove(h));
    set(window, 'CurrentAxes', parent);
    state = struct('kind', {planes}, 'handles', h, 'views', {cell(size(planes))}, 'scale', [], 'room', [], ...
                   'letters', 0);
end

function remove(h)
    if strcmp(get(ancestor(h.Parent, 'figure'), 'BeingDeleted'), 'off')
        delete(h.Axes(ishghandle(h.Axes)));
        set(h.Parent, 'Visible', 'on');
    end
end
