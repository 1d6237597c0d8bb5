function source = waveSource(h, path, places, delays, parts, interval, varargin)
    % WAVESOURCE  The source of UFF's or PICMUS's channel data at PATH, which have most of their names in common.
    %   PARTS are the paths of the real and any imaginary samples, [samples, channels, waves, frames]. INTERVAL is the
    %   seconds from each wave to the next. Further pairs go to TUI.INTERNAL.SEQUENCE.SHOTLIST.

    stored = getfield(h.describe(parts{1}), 'Size');
    shape = [stored, ones(1, 4 - numel(stored))];
    tui.internal.formats.expectShots(h, parts{1}, shape(3), shape(4));
    if numel(shape) > 4 || ~isequal(shape(2:3), [size(places, 1), size(delays, 1)]) || ...
        ~isequal(getfield(h.describe(parts{end}), 'Size'), stored)
        h.unfit('%s is %s, for %d elements and %d waves', parts{1}, mat2str(stored), size(places, 1), size(delays, 1));
    end
    own = struct('Start', h.number([path, '/initial_time']), 'Rate', h.number([path, '/sampling_frequency']), ...
                 'Samples', shape(1), 'IsIq', numel(parts) > 1, 'Delays', delays);
    % The phase of IQ counts from time 0.
    [own.Lead, own.Band, assumed] = deal(own.Start, own.Rate / 4, {});
    if own.IsIq
        own.Band = h.number([path, '/modulation_frequency'], 0);
        assumed = repmat({'DemodulationFrequency'}, 1, ~h.has([path, '/modulation_frequency']));
    end
    given = [[fieldnames(own), struct2cell(own)]', reshape(varargin, 2, [])];
    [time, stretch] = tui.internal.sequence.clock(repmat(interval, prod(shape(3:4)) - 1, 1));
    shots = tui.internal.sequence.shotList(given{:}, 'Time', reshape(time, shape(3:4)), ...
                                           'Stretch', reshape(stretch, shape(3:4)));
    source = struct('Shots', shots, 'Places', places, 'SoundSpeed', h.number([path, '/sound_speed']), ...
                    'LensDelay', 0, 'HasTimes', false, 'Unscheduled', 'the file has no PRF', 'HidesPauses', true, ...
                    'Assumed', {assumed}, 'NameOf', @(shot) sprintf('wave %d of %s', shot, path), ...
                    'Read', @(shots, frames, ~) values(h, parts, stored, shots, frames));
end

function samples = values(h, parts, stored, shots, frames)
    % A file leaves out the last axes if they have a length of one.
    [first, count] = deal(min(shots), max(shots) - min(shots) + 1);
    [cut, range] = deal(5 - numel(stored):2, {[]});
    if ~isempty(cut)
        cuts = [frames(1) - 1, first - 1; numel(frames), count];
        range = {cuts(1, cut), cuts(2, cut)};
    end
    samples = h.slab(parts{1}, range{:});
    if numel(parts) > 1
        samples = complex(single(samples), single(h.slab(parts{2}, range{:})));
    end
    samples = reshape(samples, stored(1), [], count, numel(frames));
    if ~isequal(shots, first:max(shots))
        samples = samples(:, :, shots - first + 1, :);
    end
end
