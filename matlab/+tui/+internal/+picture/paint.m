function view = paint(h, plane, before)
    % PAINT  Put one of the module's planes into the handles H. VIEW has its pixels, in millimetres.
    %   The limits are set only if those differ from the ones BEFORE, so a zoom is kept.

    view = {plane.X, plane.Z};
    set(h.Image, 'CData', plane.Shown);
    set(h.Surfaces, 'XData', [plane.Faces(:, 1); NaN], 'YData', [plane.Faces(:, 2); NaN]);
    set(h.Arrows, 'XData', [plane.Arrows(:, 1); NaN], 'YData', [plane.Arrows(:, 2); NaN]);
    if ~isequal(view, before)
        set(h.Image, 'XData', plane.X([1, end]), 'YData', plane.Z([1, end]));
        set(h.Axes, 'XLim', edges(plane.X, plane.Z), 'YLim', edges(plane.Z, plane.X));
    end
end

function limits = edges(axis, other)
    % A lone row or column has no spacing of its own.
    steps = [diff(axis), diff(other), 1];
    limits = axis([1, end]) + [-0.5, 0.5] * steps(1);
end
