function scale = applyScale(h, picture, before)
    % APPLYSCALE  Give every axes of H and its colour bar the SCALE of a picture, unless that is the one from BEFORE.

    scale = {picture.Limits, picture.Map, picture.Ticks};
    if ~isequal(before, scale)
        for k = 1:numel(h.Axes)
            set(h.Axes(k), 'CLim', picture.Limits);
            colormap(h.Axes(k), picture.Map);
        end
        set(h.Colorbar, 'YTick', [picture.Ticks.Place], 'YTickLabel', {picture.Ticks.Label});
    end
end
