function drawLine(handle, x, z, view)
    % DRAWLINE  Give a line its points, in millimetres.
    %   It ends where the image does: some toolkits do not clip it, and none to a sector.

    seen = x >= view.x(1) & x <= view.x(end) & z >= view.z(1) & z <= view.z(end);
    if any(seen) && ~all(view.covered(:))
        seen(seen) = interp2(view.x, view.z, double(view.covered), x(seen), z(seen), 'nearest') == 1;
    end
    [x(~seen), z(~seen)] = deal(NaN);
    set(handle, 'XData', [x; NaN], 'YData', [z; NaN]);
end
