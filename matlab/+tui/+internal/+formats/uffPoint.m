function [place, distance, direction] = uffPoint(h, path)
    % UFFPOINT  The [x y z] of a uff.point, which is stored as a distance and two angles.

    [distance, azimuth, elevation] = deal(h.number([path, '/distance']), h.number([path, '/azimuth']), ...
                                          h.number([path, '/elevation'], 0));
    direction = [sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)];
    place = distance * direction;
end
