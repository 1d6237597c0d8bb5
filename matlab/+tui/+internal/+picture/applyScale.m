function applyScale(h, scale, before)
    % APPLYSCALE  Give every axes of H and its colour bar the SCALE, unless that is the one from BEFORE.

    if ~isequal(before, scale)
        for k = 1:numel(h.Axes)
            set(h.Axes(k), 'CLim', scale.limits);
            colormap(h.Axes(k), scale.map);
        end
        set(h.Colorbar, 'YTick', scale.ticks, 'YTickLabel', scale.labels);
    end
end
