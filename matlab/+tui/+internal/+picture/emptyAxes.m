function parent = emptyAxes(parent)
    % EMPTYAXES  Clear the axes PARENT, or with [] the current ones, for a new picture.

    if isempty(parent)
        if isempty(get(0, 'CurrentFigure'))
            tui.internal.newFigure();
        end
        parent = tui.internal.picture.owner(gca());
    end
    % A plane's picture has shrunk its axes to fit, and has a colour bar of its own.
    before = tui.internal.picture.lastDrawn(parent, 'plane');
    if ~isempty(before)
        delete(before.handles.Colorbar);
        set(parent, 'Position', before.room.Position);
    end
    cla(parent, 'reset');
end
