function pulses = zeaPulses(h, scan, count)
    % ZEAPULSES  What the two-way waveforms of a zea track say of each of its COUNT transmits, as columns.
    %
    %     Peak    When the pulse peaks. With no waveform, it does so at once.
    %     Shape   A number that pulses share if they are nearly alike, or one is the other's inverse.
    %     Sign    -1 for such an inverse.
    %     Kind    A number that only the very same waveforms share.

    pulses = struct('Peak', 0, 'Shape', 1, 'Sign', 1, 'Kind', 1);
    stored = h.describe(scan('waveforms_two_way'));
    if strcmp(stored.Kind, 'dataset') && all(stored.Size)
        waves = h.numbers(scan('waveforms_two_way'));
    elseif isempty(stored.Members)
        return
    else
        waves = [];
        for k = 1:numel(stored.Members)
            wave = h.numbers(scan(['waveforms_two_way/', stored.Members{k}]));
            waves(1:numel(wave), k) = wave(:); %#ok<AGROW>
        end
    end
    % Older files store each different waveform once.
    choice = h.numbers(scan('tx_waveform_indices'), min(0:count - 1, size(waves, 2) - 1)) + 1;
    if numel(choice) ~= count || ~all(ismember(choice, 1:size(waves, 2))) || ~all(isfinite(waves(:)))
        h.unfit('its waveforms do not match its transmits');
    end
    [waves, ~, kind] = unique(waves(:, choice(:))', 'rows');
    [waves, span] = deal(waves', size(waves, 2));
    % Without its negative frequencies, a pulse's magnitude is its envelope. It is sampled at 250 MHz.
    spectra = fft(waves, 2 * span, 1);
    [~, peaks] = max(abs(ifft(spectra(1:span, :), 2 * span, 1)), [], 1);
    for k = 1:numel(peaks)
        waves(:, k) = circshift(waves(:, k), 1 - peaks(k)) / max(norm(waves(:, k)), realmin);
    end
    % A short and a long pulse of one frequency, as B-mode and Doppler fire, are about 0.9 alike.
    likeness = waves' * waves;
    likeness(1:size(likeness, 1) + 1:end) = 1;
    [~, shapes] = max(abs(likeness) > 0.95, [], 1);
    signs = sign(likeness(shapes + size(likeness, 1) * (0:numel(shapes) - 1)));
    ofShots = @(values) reshape(values(kind), [], 1);
    pulses = struct('Peak', ofShots(peaks - 1) / 250e6, 'Shape', ofShots(shapes), 'Sign', ofShots(signs), ...
                    'Kind', kind(:));
end
