function rows = positions(caller, name, rows)
    % POSITIONS  Check the places of bubbles, as rows of [x z] or of [x y z], and return them as doubles.

    form = {2, 2, '[x z], or of [x y z]'};
    if size(rows, 2) == 3
        form = {3, 2, '[x y z]'};
    end
    rows = tui.internal.points(caller, name, rows, form);
end
