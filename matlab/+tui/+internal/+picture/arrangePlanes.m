function room = arrangePlanes(h, room, headings, letters)
    % ARRANGEPLANES  Fit a volume's planes, at one scale, and their colour bar into the place of their parent axes.
    %   ROOM is returned for the next call, and is [] at first. The rest is as for ARRANGE.

    count = numel(h.Axes);
    spans = zeros(count, 2);
    for k = 1:count
        spans(k, :) = [diff(get(h.Axes(k), 'XLim')), diff(get(h.Axes(k), 'YLim'))];
    end
    [position, pixels] = deal(get(h.Parent, 'Position'), getpixelposition(h.Parent));
    content = {position, pixels, get(h.Parent, 'FontSize'), spans, headings, letters};
    if isempty(room)
        room = struct('content', [], 'ticks', {num2cell(NaN(count, 2))});
    elseif isequal(content, room.content)
        return
    end
    room.content = content;
    unit = pixels(3:4) ./ position(3:4) * 72 / max(72, get(0, 'ScreenPixelsPerInch'));
    place = position .* [unit, unit];
    font = min(content{3}, max(5, floor(min(place(3:4) ./ [34, 24]))));
    gap = max(8, font);
    beside = gap + font * (5 + 0.6 * (numel(headings) > 1));

    % In a row, or with the third under the first, whichever makes them larger. Captions take a line at the top.
    space = max(place(3:4) - [beside, 1.8 * font], place(3:4) / 3);
    [corners, boxes] = packed(spans, [1:count; ones(1, count)]', space, font);
    if count == 3
        [others, stacked] = packed(spans, [1, 1; 2, 1; 1, 2], space, font);
        if stacked(1) > boxes(1)
            [corners, boxes] = deal(others, stacked);
        end
    end
    whole = max(corners + boxes, [], 1);
    bar = min(space(2), max(whole(2), 13 * font));
    left = place(1) + max(0, space(1) - whole(1)) / 2;
    top = place(2) + (space(2) + bar) / 2;

    set(h.Colorbar, 'Location', 'manual', 'Units', get(h.Parent, 'Units'), 'FontSize', font, ...
        'Position', [left + whole(1) + gap, top - bar, font, bar] ./ [unit, unit]);
    ylabel(h.Colorbar, tui.internal.picture.barHeading(headings, bar / font), 'FontSize', font);
    set(get(h.Parent, 'Title'), 'FontSize', min(1.1 * font, max(5, 1.2 * place(3) / (0.56 * max(1, letters)))));
    for k = 1:count
        set(h.Axes(k), 'FontSize', font, 'Units', get(h.Parent, 'Units'), ...
            'Position', [left + corners(k, 1), top - corners(k, 2) - boxes(k, 2), boxes(k, :)] ./ [unit, unit]);
        set(get(h.Axes(k), 'Title'), 'FontSize', font);
        room.ticks{k, 1} = tui.internal.picture.spaceTicks(h.Axes(k), 'X', room.ticks{k, 1}, boxes(k, 1) / font, 2.8);
        room.ticks{k, 2} = tui.internal.picture.spaceTicks(h.Axes(k), 'Y', room.ticks{k, 2}, boxes(k, 2) / font, 2);
    end
end

function [corners, boxes] = packed(spans, cells, space, font)
    % CELLS has each plane's column and row. CORNERS are from the top left, and the gaps hold labels and captions.
    sides = arrayfun(@(way) {accumarray(cells(:, way), spans(:, way), [], @max)}, 1:2);
    breaks = max(cells, [], 1) - 1;
    gaps = min([5.5, 6.8] * font, 0.6 * space ./ max(1, breaks));
    scale = min((space - breaks .* gaps) ./ cellfun(@sum, sides));
    [corners, boxes] = deal(zeros(size(spans)), scale * spans);
    for way = 1:2
        starts = cumsum([0; scale * sides{way} + gaps(way)]);
        corners(:, way) = starts(cells(:, way));
    end
end
