function source = picmus(h, path)
    % PICMUS  The plane waves in the group at PATH, as a source of TUI.INTERNAL.FORMATS.EXCHANGED.

    [places, angles] = deal(h.numbers([path, '/probe_geometry']), h.numbers([path, '/angles']));
    if ismatrix(places) && size(places, 1) == 3 && size(places, 2) ~= 3
        places = places';
    elseif ~ismatrix(places) || size(places, 2) ~= 3
        h.unfit('%s/probe_geometry has no x, y and z', path);
    end
    % Each wave passes the origin at time 0.
    delays = [sin(angles(:)), cos(angles(:))] * places(:, [1, 3])' / h.number([path, '/sound_speed']);
    % RF has an imaginary part of zeros. No centre frequency is stored, but IQ is mixed down with it.
    [parts, mixer] = deal({[path, '/data/real'], [path, '/data/imag']}, h.number([path, '/modulation_frequency'], 0));
    if mixer == 0 && ~(h.has(parts{2}) && any(h.slab(parts{2}, 0, 1)))
        parts = parts(1);
    end
    % The format's own writer stores a rate of 100 where it is told of none.
    rate = h.number([path, '/PRF'], 0);
    source = tui.internal.formats.waveSource(h, path, places, delays, parts, (rate ~= 100) / rate, 'Frequency', mixer);
    if rate == 100
        [source.HasTimes, source.Unscheduled] = deal(true, 'its PRF of 100 is the default of PICMUS''s writer');
    end
end
