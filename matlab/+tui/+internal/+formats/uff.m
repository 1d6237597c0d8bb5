function source = uff(h, path)
    % UFF  The channel data in the group at PATH, as a source of TUI.INTERNAL.FORMATS.EXCHANGED.

    geometry = h.numbers([path, '/probe/geometry']);
    if ~ismatrix(geometry)
        % That is the default of pyuff_ustb's MatrixArray.
        h.unfit(['%s/probe/geometry is a grid, which does not say whether the channels run along x or y first. ', ...
                 'Write it again as 7 rows, with a column for each channel'], path);
    elseif size(geometry, 2) < 3
        h.unfit('its probe has no x, y and z');
    end
    [places, speed] = deal(geometry(:, 1:3), h.number([path, '/sound_speed']));

    % A list of one is the object itself.
    paths = {[path, '/sequence']};
    if ~h.has([paths{1}, '/source'])
        paths = cellfun(@(name) [paths{1}, '/', name], getfield(h.describe(paths{1}), 'Members'), ...
                        'UniformOutput', false);
    end
    parts = {[path, '/data']};
    if strcmp(getfield(h.describe(parts{1}), 'Kind'), 'group')
        parts = {[path, '/data/real'], [path, '/data/imag']};
    end
    if isempty(paths) || ~h.has(parts{1})
        h.unfit('%s has no sequence, or no data', path);
    end
    waves = cellfun(@(wave) firing(h, wave, places, speed), paths);
    drives = tui.internal.formats.uffApertures(h, waves, places);
    % The rate counts firings.
    source = tui.internal.formats.waveSource(h, path, places, vertcat(waves.Delays), parts, ...
                                             1 / h.number([path, '/PRF'], 0), 'Drives', drives, ...
                                             'Frequency', h.number([path, '/pulse/center_frequency'], 0), ...
                                             'Fault', {waves.Fault}');
end

function wave = firing(h, path, places, speed)
    % Each element's time, from when the wave passes the origin, less the wave's delay. Source is [] for a plane wave.
    given = @(name, varargin) h.number([path, '/', name], varargin{:});
    [source, distance, direction] = tui.internal.formats.uffPoint(h, [path, '/source']);
    wave = struct('Path', path, 'Source', [], 'IsBehind', false, 'Delays', [], 'Fault', '');
    front = given('wavefront', 1);
    if front == 2
        wave.Fault = 'is photoacoustic; expected the echoes of a transmit. Read a file of those.';
    end
    if front == 0 || isinf(distance)
        lengths = places * direction';
    else
        % In single precision a source on a flat array falls a hair behind it.
        [wave.Source, wave.IsBehind] = deal(source, source(3) < -1e-6 * abs(distance));
        lengths = (1 - 2 * wave.IsBehind) * (abs(distance) - sqrt(sum((places - source).^2, 2)));
    end
    wave.Delays = lengths' / speed - given('delay', 0);
end
