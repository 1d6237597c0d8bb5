function paint(h, shown, faces, view, before)
    % PAINT  Put a plane's picture and its FACES, as rows [across down] in millimetres, into the handles H.
    %   The limits are set only if the VIEW has other pixels than the one BEFORE, so a zoom is kept.

    set(h.Image, 'CData', shown);
    tui.internal.picture.drawLine(h.Surfaces, faces(:, 1), faces(:, 2), view);
    if isempty(before) || ~isequal({before.x, before.z}, {view.x, view.z})
        set(h.Image, 'XData', view.x([1, end]), 'YData', view.z([1, end]));
        set(h.Axes, 'XLim', edges(view.x, view.z), 'YLim', edges(view.z, view.x));
    end
end

function limits = edges(axis, other)
    % A lone row or column has no spacing of its own.
    steps = [diff(axis), diff(other), 1];
    limits = axis([1, end]) + [-0.5, 0.5] * steps(1);
end
