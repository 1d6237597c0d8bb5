function h = emptyPlane(parent, names)
    % EMPTYPLANE  Put an image, and lines for surfaces and arrows, into axes.
    %   NAMES has the letters of across and down.

    h.Axes = parent;
    h.Image = imagesc(zeros(2), 'Parent', parent);
    h.Surfaces = line(NaN, NaN, 'Parent', parent, 'Color', [0, 0.7, 0.2], 'LineWidth', 2, 'Marker', 'none');
    h.Arrows = line(NaN, NaN, 'Parent', parent, 'Color', [0.3, 1, 1], 'LineWidth', 1, 'Marker', 'none');
    set(parent, 'DataAspectRatio', [1, 1, 1], 'TickDir', 'out');
    xlabel(parent, [names(1), ' (mm)']);
    ylabel(parent, [names(2), ' (mm)']);
    % Octave 7's colour bar fails if the map changes its length under it.
    colormap(parent, gray(256));
end
