function rows = points(caller, name, rows, form)
    % POINTS  Check a list with one point in each row, [x z ...] or [x y z ...], and return it as doubles.
    %   FORM is {the numbers of columns that it may have, the number of dimensions, how the manual writes it}.
    %   A third column is a position if that has '[x y z' in it.

    [columns, dimensions, written] = form{:};
    if iscolumn(rows) && any(numel(rows) == columns)
        rows = rows.';
    end
    if ~any(size(rows, 2) == columns) || ndims(rows) > dimensions || isempty(rows)
        mend = '';
        if any(size(rows, 1) == columns)
            mend = ' If each point is a column, transpose it.';
        elseif size(rows, 2) == 2 && ~isempty(rows) && min(columns) == 3
            mend = ' In a volume, give y too.';
        end
        error('TUI:size', '%s: %s is %s; expected rows of %s.%s', caller, name, tui.internal.describe(rows), ...
              written, mend);
    end
    positions = min(size(rows, 2), 2 + ~isempty(strfind(written, '[x y z')));
    tui.internal.numbers(caller, name, reshape(rows(:, 1:positions, :), 1, []), 'position', Inf);
    tui.internal.numbers(caller, name, rows(:), {-realmax, realmax, '', ''}, Inf);
    rows = full(double(rows));
end
