function h = showPlane(picture, options)
    % SHOWPLANE  Draw the module's PICTURE of an image, or of one slice of a volume.

    [state, plane] = deal(tui.internal.picture.lastDrawn(options.Parent, 'plane'), picture.Planes);
    if isempty(state)
        state = emptyPicture(tui.internal.picture.emptyAxes(options.Parent));
    end
    h = state.handles;
    state.view = tui.internal.picture.paint(h, plane, state.view);
    set(h.Reverberation, 'XData', [plane.Ringing(:, 1); NaN], 'YData', [plane.Ringing(:, 2); NaN]);
    state.scale = tui.internal.picture.applyScale(h, picture, state.scale);
    if ~isempty(options.Title)
        tui.internal.picture.plainTitle(h.Axes, options.Title);
        state.letters = numel(char(options.Title));
    end
    state.room = tui.internal.picture.arrange(h, state.room, {picture.Headings.Text}, state.letters);
    setappdata(h.Axes, 'tuiShow', state);
end

function state = emptyPicture(parent)
    room = struct('Position', get(parent, 'Position'));
    h = tui.internal.picture.emptyPlane(parent, 'xz');
    h.Reverberation = line(NaN, NaN, 'Parent', parent, 'Color', [1, 0.6, 0], 'LineWidth', 2, 'LineStyle', '--', ...
                           'Marker', 'none');
    h.Colorbar = colorbar(parent);
    state = struct('kind', 'plane', 'handles', h, 'view', [], 'scale', [], 'room', room, 'letters', 0);
end
