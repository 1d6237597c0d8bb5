function [time, stretch, unscheduled] = zeaClock(h, path, shape)
    % ZEACLOCK  The Time, Stretch and Unscheduled of TUI.INTERNAL.SEQUENCE.SHOTLIST, for the zea track at PATH.
    %   SHAPE is its [transmits, frames]. A shot's time_to_next_transmit runs to the next shot of any track, and the
    %   file's track_schedule says whose each shot is.

    [tracks, own] = deal({path}, 0);
    folder = path(1:max([0, find(path == '/', 1, 'last') - 1]));
    if tui.internal.endsIn(folder, '/tracks')
        named = @(track) sprintf('%s/track_%d', folder, track);
        count = nnz(strncmp(getfield(h.describe(folder), 'Members'), 'track_', 6));
        tracks = arrayfun(named, 0:count - 1, 'UniformOutput', false);
        % A track that was copied out of a file alone keeps its name.
        if count < 2 || ~any(strcmp(tracks, path))
            tracks = [tracks(1:end * (count > 1)), {path}];
        end
        own = find(strcmp(tracks, path)) - 1;
    end
    schedule = zeros(prod(shape), 1);
    if numel(tracks) > 1
        schedule = reshape(h.numbers([folder(1:end - numel('tracks')), 'track_schedule'], []), [], 1);
    end

    unscheduled = 'a track has no time_to_next_transmit for some of its shots';
    if nnz(schedule == own) == prod(shape)
        gaps = NaN(size(schedule));
        for k = 1:numel(tracks)
            shots = find(schedule == k - 1);
            steps = h.numbers([tracks{k}, '/scan/time_to_next_transmit'], []);
            % The very last may be left out.
            if any(numel(steps) == numel(shots) - [0, 1])
                gaps(shots(1:numel(steps))) = asTyped(steps(:));
            end
        end
    else
        [gaps, schedule] = deal(NaN(prod(shape), 1), repmat(own, prod(shape), 1));
        unscheduled = 'the file has several tracks, and no track_schedule that says in what order they were fired';
    end
    [time, stretch] = tui.internal.sequence.clock(gaps(1:end - 1));
    [time, stretch] = deal(reshape(time(schedule == own), shape), reshape(stretch(schedule == own), shape));
end

function steps = asTyped(steps)
    % Single precision holds seven digits, and the rest would leave a rate of 5000 a hair off.
    scale = 10.^(6 - floor(log10(abs(steps))));
    steps = round(steps .* scale) ./ scale;
end
