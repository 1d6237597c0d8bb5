function [order, ticks, areas] = asGrid(places)
    % ASGRID  Find the grid that a list is, in any order. PLACES is {z, x} or {z, x, y}: arrays of one size.
    %   ORDER has each grid point's index in the list, and is [] if the list is no grid. TICKS has a row for each axis.
    %   AREAS, in the list's shape, is in proportion to what each pixel stands for.

    [order, areas, ticks] = deal([], [], cell(size(places)));
    [index, stride, shares] = deal(1, 1, 1);
    for k = 1:numel(places)
        [axis, ~, step] = unique(places{k}(:));
        if ~isUnbroken(axis)
            return
        end
        own = widths(axis);
        [ticks{k}, shares] = deal(axis', shares .* own(step(:)));
        [index, stride] = deal(index + stride * (step(:) - 1), stride * numel(axis));
    end
    if stride == numel(index) && all(accumarray(index, 1, [stride, 1]))
        order = zeros(cellfun(@numel, ticks));
        order(index) = 1:stride;
        areas = reshape(shares, size(places{1}));
    end
end

function unbroken = isUnbroken(axis)
    % Two patches side by side also have every x at every z, but nothing is known between them.
    unbroken = numel(axis) < 3 || all(abs(diff(log(diff(axis)))) < log(4));
end

function steps = widths(axis)
    steps = 1;
    if numel(axis) > 1
        steps = gradient(axis);
    end
end
