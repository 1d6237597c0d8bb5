function checkLayout(source, inputs)
    % CHECKLAYOUT  Warn of elements whose places TUI_Main would take, and make a misleading image from.
    %   INPUTS are those of an upload, or ElementX and ElementY alone. SOURCE names the file or the caller.

    [x, y] = deal(tui.internal.field(inputs, 'ElementX', []), tui.internal.field(inputs, 'ElementY', []));
    isSound = @(values) isnumeric(values) && isreal(values) && numel(values) == numel(x) && all(isfinite(values(:)));
    % TUI_Main refuses unsound places by itself, and given times do not come from the places.
    if isempty(y) || ~isSound(x) || ~isSound(y) || tui.internal.formats.isLevel(y) || isfield(inputs, 'TravelTimes')
        return
    end
    [x, y] = deal(full(double(x(:))), full(double(y(:))));
    if isStraight(x, y)
        if max(abs(y)) > 1e-4 && ~isfield(inputs, 'MediumY')
            tui.internal.warn('TUI:assumed', ...
                              ['%s: the elements are one row, which does not lie in the plane y = 0 that is ', ...
                               'imaged by default. Give their places along the row as ''ElementX'' and [] as ', ...
                               '''ElementY'', or give a ''MediumY'' under the row.'], source);
        end
    elseif isCross(x, y)
        tui.internal.warn('TUI:assumed', ...
                          ['%s: the elements form a cross, and each is taken for a point. If they are the strips ', ...
                           'of a row-column array, the image is wrong: give your own ''TravelTimes''.'], source);
    end
end

function straight = isStraight(x, y)
    % Seen along z, all lie on one line, to well within any pitch.
    centred = [x - mean(x), y - mean(y)];
    [~, ~, directions] = svd(centred, 0);
    straight = max(abs(centred * directions(:, end))) < 2e-5;
end

function crossed = isCross(x, y)
    onArm = @(values) abs(1e6 * values - mode(round(1e6 * values))) <= 1;
    crossed = all(onArm(x) | onArm(y)) && min(nnz(onArm(x)), nnz(onArm(y))) >= 4;
end
