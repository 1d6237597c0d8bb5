function room = arrange(h, room, headings, letters)
    % ARRANGE  Fit the picture, its colour bar and their labels into the place that the axes were given.
    %   ROOM is returned for the next call. At first it has only the axes' own Position. LETTERS is the title's length.
    %   All is reckoned in points, from the usual widths of letters, because gnuplot cannot measure text.

    window = getpixelposition(ancestor(h.Axes, 'figure'));
    content = {window(3:4), get(h.Axes, 'XLim'), get(h.Axes, 'YLim'), headings, letters};
    if ~isfield(room, 'left')
        [room.FontSize, room.left, room.content] = deal(get(h.Axes, 'FontSize'), settings(h.Axes), []);
        room.ticks = struct('X', NaN, 'Y', NaN);
    end
    found = settings(h.Axes);
    if isequal(content, room.content) && isequal(found, room.left)
        return
    end
    % What the user has set since the last call is kept. MATLAB moves the axes itself, to make room for the bar.
    if found.FontSize ~= room.left.FontSize
        room.FontSize = found.FontSize;
    end
    if tui.internal.isOctave() && ~isequal(found.Position, room.left.Position)
        room.Position = found.Position;
    end
    spans = [diff(content{2}), diff(content{3})];
    pixels = getpixelposition(h.Axes);
    unit = pixels(3:4) ./ found.Position(3:4) * 72 / max(72, get(0, 'ScreenPixelsPerInch'));
    place = room.Position .* [unit, unit];

    % The labels to the left and below go into the gaps between subplots, which shrink with the subplots.
    font = min(room.FontSize, max(5, floor(min(place(3:4) ./ [15, 16.5]))));
    gap = max(8, font);
    beside = gap + font * (5 + 0.6 * (numel(headings) > 1));
    box = spans * min([max(place(3) - beside, place(3) / 3), place(4)] ./ spans);
    bar = min(place(4), max(box(2), 13 * font));
    set(h.Axes, 'FontSize', font);
    set(h.Colorbar, 'FontSize', font);
    ylabel(h.Colorbar, tui.internal.picture.barHeading(headings, bar / font), 'FontSize', font);
    set(get(h.Axes, 'Title'), 'FontSize', min(1.1 * font, max(5, 1.2 * place(3) / (0.56 * max(1, letters)))));
    room.ticks.X = tui.internal.picture.spaceTicks(h.Axes, 'X', room.ticks.X, box(1) / font, 2.8);
    room.ticks.Y = tui.internal.picture.spaceTicks(h.Axes, 'Y', room.ticks.Y, box(2) / font, 2);

    % Octave leaves no room for a colour bar's labels.
    if tui.internal.isOctave()
        left = place(1) + max(0, place(3) - beside - box(1)) / 2;
        top = place(2) + (place(4) + bar) / 2;
        set(h.Colorbar, 'Location', 'manual', 'Units', get(h.Axes, 'Units'), ...
            'Position', [left + box(1) + gap, top - bar, font, bar] ./ [unit, unit]);
        set(h.Axes, 'Position', [left, top - box(2), box] ./ [unit, unit]);
    end
    [room.left, room.content] = deal(settings(h.Axes), content);
end

function values = settings(parent)
    values = struct('Position', get(parent, 'Position'), 'FontSize', get(parent, 'FontSize'));
end
