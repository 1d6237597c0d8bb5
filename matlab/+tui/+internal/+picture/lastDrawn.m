function state = lastDrawn(parent, kind)
    % LASTDRAWN  What the last call of TUI.SHOW left in these axes, if it was of this KIND; else [].
    %   It opens no figure, since the pixels may yet be refused.

    state = [];
    if isempty(parent) && ~isempty(get(0, 'CurrentFigure'))
        parent = tui.internal.picture.owner(get(gcf(), 'CurrentAxes'));
    end
    if ~isempty(parent)
        state = getappdata(parent, 'tuiShow');
    end
    if ~isfield(state, 'kind') || ~isequal(state.kind, kind) || ...
        ~all(cellfun(@(handles) all(ishghandle(handles)), struct2cell(state.handles)))
        state = [];
    end
end
