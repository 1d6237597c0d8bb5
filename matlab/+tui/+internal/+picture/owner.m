function parent = owner(parent)
    % OWNER  The axes whose place a volume's planes fill, if PARENT is one or all of those planes; else PARENT.

    if ~isempty(parent) && all(reshape(ishghandle(parent), [], 1)) && isappdata(parent(1), 'tuiOwner')
        frame = getappdata(parent(1), 'tuiOwner');
        if all(arrayfun(@(plane) isequal(getappdata(plane, 'tuiOwner'), frame), parent(:)))
            parent = frame;
        end
    end
end
