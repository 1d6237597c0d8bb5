function width = widthAtHalf(axis, values, place, peak)
    % WIDTHATHALF  The width at half of PEAK, about PLACE, of a spline through a row of VALUES. NaN if they end first.

    fine = tui.internal.measurement.finer(axis);
    values = spline(axis, values, fine);
    [~, best] = min(abs(fine - place));
    left = find(values(1:best) < peak / 2, 1, 'last');
    right = best - 1 + find(values(best:end) < peak / 2, 1);
    width = NaN;
    if ~isempty(left) && ~isempty(right)
        crossing = @(pair) interp1(values(pair), fine(pair), peak / 2);
        width = crossing(right - [0, 1]) - crossing(left + [0, 1]);
    end
end
