function source = zea(h, path)
    % ZEA  The raw data of the track at PATH, or of an older file's root, as a source of TUI.INTERNAL.FORMATS.EXCHANGED.

    [data, scan] = deal([path, '/data/raw_data'], @(name) [path, '/scan/', name]);
    probe = @(name) [path(1:max([1, strfind(path, '/tracks/')]) - 1), '/probe/', name];
    places = h.numbers(probe('probe_geometry'), []);
    if isempty(places)
        places = h.numbers(scan('probe_geometry'));
    end
    % I and Q, channels, samples, transmits and frames.
    stored = getfield(h.describe(data), 'Size');
    delays = h.numbers(scan('t0_delays'));
    drives = h.numbers(scan('tx_apodizations'), ones(size(delays)));
    if numel(stored) ~= 5 || ~any(stored(1) == 1:2) || ~ismatrix(places) || size(places, 1) ~= 3 || ...
        ~isequal(size(delays), size(drives), [size(places, 2), stored(4)])
        h.unfit('%s is %s, for %d elements and %d transmits; expected [frames transmits samples channels 1 or 2]', ...
                data, mat2str(fliplr(stored)), size(places, 2), size(delays, 2));
    end
    tui.internal.formats.expectShots(h, data, stored(4), stored(5));
    each = @(name, varargin) forEachShot(h, scan(name), stored(4), varargin{:});
    frequencies = each('center_frequency');
    pulses = tui.internal.formats.zeaPulses(h, scan, stored(4));
    [time, stretch, unscheduled] = tui.internal.formats.zeaClock(h, path, stored(4:5));
    shots = tui.internal.sequence.shotList('Delays', delays', 'Drives', drives' .* pulses.Sign, ...
                                           'Channels', channelsOf(h, scan, stored, size(places, 2)), ...
                                           'Start', each('initial_times', 0) - pulses.Peak, 'Samples', stored(3), ...
                                           'Rate', h.number(scan('sampling_frequency')), 'Frequency', frequencies, ...
                                           'Band', each('demodulation_frequency', frequencies), ...
                                           'IsIq', stored(1) == 2, 'Form', pulses.Shape, 'Settings', pulses.Kind, ...
                                           'Time', time, 'Stretch', stretch);
    % Older files have the scanner's own figure, in periods.
    lens = 2 * h.number(probe('lens_thickness'), 0) / h.number(probe('lens_sound_speed'), Inf);
    if lens == 0 && frequencies(1) > 0
        lens = 2 * h.number(scan('lens_correction'), 0) / frequencies(1);
    end
    if lens == 0 && h.number(probe('lens_thickness'), 0) > 0
        tui.internal.warn('TUI:assumed', ['tui.read: the file has a lens_thickness and no lens_sound_speed, so ', ...
                                          'depths include the time in the lens. Give ''LensThickness'' and ', ...
                                          '''LensSoundSpeed'' to image through it.']);
    end
    names = {'StartTime', 'WaterSoundSpeed', 'DemodulationFrequency'};
    lacks = ~cellfun(@(name) h.has(scan(name)), {'initial_times', 'sound_speed', 'demodulation_frequency'});
    source = struct('Shots', shots, 'Places', places', 'SoundSpeed', h.number(scan('sound_speed'), []), ...
                    'LensDelay', lens, 'HasTimes', h.has(scan('time_to_next_transmit')), 'Unscheduled', unscheduled, ...
                    'HidesPauses', false, 'Assumed', {names(lacks)}, ...
                    'NameOf', @(shot) sprintf('transmit %d of %s', shot, data), ...
                    'Read', @(varargin) values(h, data, stored, varargin{:}));
end

function values = forEachShot(h, path, count, varargin)
    values = reshape(h.numbers(path, varargin{:}), [], 1);
    if ~any(numel(values) == [1, count])
        h.unfit('%s has %d values, for %d transmits', path, numel(values), count);
    end
end

function channels = channelsOf(h, scan, stored, elements)
    hearing = h.numbers(scan('rx_aperture_indices'), []) + 1;
    if isempty(hearing) && stored(2) ~= elements
        h.unfit(['it has %d channels for %d elements, and no rx_aperture_indices to say which is which. Write it ', ...
                 'again with those'], stored(2), elements);
    elseif isempty(hearing)
        channels = 1:elements;
        return
    end
    [channel, shot, element] = find(hearing);
    if ~isequal(size(hearing), stored([2, 4])) || ~all(ismember(element, 1:elements)) || ...
        size(unique([shot(:), element(:)], 'rows'), 1) < numel(element)
        h.unfit('its rx_aperture_indices do not give each channel of its data an element of its own');
    end
    channels = accumarray([shot(:), element(:)], channel(:), [stored(4), elements]);
end

function samples = values(h, data, stored, shots, frames, columns)
    [first, count] = deal(min(shots), max(shots) - min(shots) + 1);
    samples = h.slab(data, [frames(1), first] - 1, [numel(frames), count]);
    samples = reshape(samples, [stored(1:3), count, numel(frames)]);
    if ~isequal({shots, columns}, {first:max(shots), 1:stored(2)})
        samples = samples(:, columns, :, shots - first + 1, :);
    end
    samples = permute(samples, [3, 2, 4, 5, 1]);
    if stored(1) == 2
        samples = complex(single(samples(:, :, :, :, 1)), single(samples(:, :, :, :, 2)));
    end
end
