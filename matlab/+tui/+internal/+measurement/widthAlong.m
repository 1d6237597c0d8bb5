function width = widthAlong(read, place, direction, step, peak)
    % WIDTHALONG  The width at half of PEAK, on the line through PLACE in a unit DIRECTION. NaN if the image ends first.
    %   READ gives the image at places, in rows, that lie within a STEP of each other, and NaN outside it.

    width = 0;
    for way = [-1, 1]
        [distances, values] = deal(0, peak);
        while all(values >= peak / 2)
            distances = distances(end) + step * (0:32)' / 32;
            fresh = read(place + way * distances(2:end) * direction);
            values = [values(end); fresh];
        end
        k = find(~(values >= peak / 2), 1);
        width = width + distances(k) - step / 32 * (peak / 2 - values(k)) / (values(k - 1) - values(k));
    end
end
