function items = asZea(shots, tracks)
    % ASZEA  The items of SUPPORT.WRITEHDF5 for a zea file of SUPPORT.SHOTSOF. TRACKS has each shot's, from 0.
    %   As zea's own converter does, it makes every shot of a buffer frame a transmit.

    if nargin < 2
        tracks = zeros(size(shots));
    end
    frames = size(shots(1).Data, 3);
    items = {'probe/probe_geometry', single([((1:32) - 16.5) * 0.3e-3; zeros(2, 32)]), 2
             'probe/lens_thickness', single(shots(1).Lens / 2 * 1000), 0; 'probe/lens_sound_speed', single(1000), 0};
    if any(tracks)
        items(end + 1, :) = {'track_schedule', int32(repmat(tracks(:), frames, 1)), 1};
    end
    for track = unique(tracks)
        own = shots(tracks == track);
        data = permute(cat(4, own.Data), [5, 2, 1, 4, 3]);
        if ~isreal(data)
            data = [real(data); imag(data)];
        end
        times = (0:399)' / 250e6 - [own.Peak];
        pulses = [own.Polarity] .* exp(-0.5 * (times .* [own.Hz] / 0.4).^2) .* cos(2 * pi * times .* [own.Hz]);
        scan = {'sampling_frequency', own(1).Fs, 0; 'center_frequency', [own.Hz]', 1; 'sound_speed', 1540, 0
                'demodulation_frequency', own(1).Listen, 0; 'initial_times', [own.Start]', 1
                't0_delays', vertcat(own.Delays)', 2; 'tx_apodizations', vertcat(own.Apod)', 2
                'waveforms_two_way', pulses, 2; 'time_to_next_transmit', repmat([own.Wait]', 1, frames), 2};
        group = sprintf('tracks/track_%d/', track);
        scan(:, 1) = strcat([group, 'scan/'], scan(:, 1));
        scan(:, 2) = cellfun(@single, scan(:, 2), 'UniformOutput', false);
        items = [items; scan; {[group, 'data/raw_data'], data, 5}]; %#ok<AGROW>
    end
end
