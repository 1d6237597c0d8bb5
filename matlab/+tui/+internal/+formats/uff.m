function source = uff(h, path)
    % UFF  The channel data in the group at PATH, as a source of TUI.INTERNAL.FORMATS.EXCHANGED.

    geometry = h.numbers([path, '/probe/geometry']);
    if ~ismatrix(geometry)
        % That is the default of pyuff_ustb's MatrixArray.
        error('TUI:file', ['tui.read: %s/probe/geometry is a grid, which does not say whether the channels run ', ...
                           'along x or y first. Write it again as 7 rows, with a column for each channel.'], path);
    elseif size(geometry, 2) < 3
        h.damaged('its probe has no x, y and z');
    end
    [places, speed] = deal(geometry(:, 1:3), h.number([path, '/sound_speed']));
    Setup = struct('SamplingFrequency', h.number([path, '/sampling_frequency']), 'WaterSoundSpeed', speed, ...
                   'CenterFrequency', h.number([path, '/pulse/center_frequency'], 0), ...
                   'StartTime', h.number([path, '/initial_time']));

    % A list of one is the object itself.
    waves = {[path, '/sequence']};
    if ~h.has([waves{1}, '/source'])
        waves = strcat(waves, '/', getfield(h.describe(waves{1}), 'Members'));
    end
    parts = {[path, '/data']};
    if strcmp(getfield(h.describe(parts{1}), 'Kind'), 'group')
        parts = strcat(parts, {'/real', '/imag'});
        Setup.DemodulationFrequency = h.number([path, '/modulation_frequency'], 0);
    end
    stored = getfield(h.describe(parts{1}), 'Size');
    shape = [stored, ones(1, 4 - numel(stored))];
    if numel(shape) > 4 || ~isequal(shape(2:3), [size(places, 1), numel(waves)]) || ...
        ~isequal(getfield(h.describe(parts{end}), 'Size'), stored)
        h.damaged('its data is %s, for %d elements and %d waves', mat2str(stored), size(places, 1), numel(waves));
    end
    delays = cellfun(@(wave) firing(h, wave, places, speed), waves(:), 'UniformOutput', false);

    % The rate counts firings, and nothing tells of pauses.
    interval = numel(waves) / h.number([path, '/PRF'], 0);
    source = struct('Setup', Setup, 'Places', places, 'Delays', vertcat(delays{:}), 'Shape', shape, ...
                    'Gaps', interval(interval > 0 && interval < Inf), 'Firings', numel(waves), ...
                    'Read', @(first, count) frames(h, parts, numel(stored) == 4, first, count));
end

function values = frames(h, parts, hasFrames, first, count)
    range = {[]};
    if hasFrames
        range = {first - 1, count};
    end
    values = h.slab(parts{1}, range{:});
    if numel(parts) > 1
        values = complex(single(values), single(h.slab(parts{2}, range{:})));
    end
end

function delays = firing(h, wave, places, speed)
    % Each element's time, from when the wave passes the origin, less the wave's delay. NaN for one that is off.
    given = @(name, varargin) h.number([wave, '/', name], varargin{:});
    [distance, azimuth, elevation] = deal(given('source/distance'), given('source/azimuth'), ...
                                          given('source/elevation', 0));
    direction = [sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)];
    front = given('wavefront', 1);
    if front == 2
        error('TUI:value', ...
              'tui.read: %s is photoacoustic; expected the echoes of a transmit. Read a file of those.', wave);
    elseif front == 0 || isinf(distance)
        lengths = places * direction';
    else
        apart = sqrt(sum((places - distance * direction).^2, 2));
        % In single precision a source on a flat array falls a hair behind it.
        isBehind = distance * direction(3) < -1e-6 * abs(distance);
        lengths = (1 - 2 * isBehind) * (abs(distance) - apart);
        [nearest, element] = min(apart);
        if nearest < 0.1 * min([sqrt(sum(diff(places, 1, 1).^2, 2)); 1e-3])
            lengths((1:end)' ~= element) = NaN;
        elseif ~isBehind && ismember(given('apodization/window', 0), 1:6)
            % A beam's aperture lies under its focus, and is as wide as its f-numbers say, in x and in y.
            numbers = h.numbers([wave, '/apodization/f_number'], 1);
            focus = distance * direction;
            numbers = [numbers(1), numbers(min(2, end)) * ~tui.internal.formats.isLevel(places(:, 2))];
            outside = any(2 * numbers .* abs(places(:, 1:2) - focus(1:2)) > abs(places(:, 3) - focus(3)), 2);
            lengths(outside & ~all(outside)) = NaN;
        end
    end
    weights = h.numbers([wave, '/apodization/apodization_vector'], []);
    if numel(weights) == numel(lengths)
        lengths(weights == 0) = NaN;
    end
    delays = lengths' / speed - given('delay', 0);
end
