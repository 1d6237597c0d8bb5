function spectra = bloodSpectra(samples, count, step, band)
    % BLOODSPECTRA  The periodograms in which blood is looked for, and what else they hold.
    %   SAMPLES is [frames, pixels]. The windows are COUNT frames long and STEP apart. Frequencies are in turns from
    %   frame to frame, and those outside BAND, [lowest highest], are left out. SPECTRA has
    %
    %     window, step, span   The window, the STEP, and how many steps the window is long.
    %     middles              The middle of each window, in frames from the first.
    %     isUsed, limit        Which bins, in FFT's order, are used, and the frequency under which none is.
    %     data, pedestal       [used bins, windows]: the blood's spectrum at a mean of 1, plus a column of background.
    %     blood, slow          The power of each window's blood, and of what is under the limit, for each used bin.
    %     vein                 The power, likewise, of any flow the other way that lasts.
    %     faster               How many times the noise the usual spectrum is, at most, well away from 0.
    %     isLost               Which windows lack too many frames.

    hann = @(count) sin(pi * (1:count)' / (count + 1)).^2;
    [window, starts, bins] = deal(hann(count), 0:step:size(samples, 1) - count, 2 * count);
    isRecorded = any(samples, 2);
    % Taking each window's own mean off it would take slow blood with the tissue.
    samples = tui.internal.flow.highPassed(samples, 1 / count);
    power = tui.internal.flow.periodograms(samples, window, starts, bins, false);
    frequencies = mod((0:bins - 1)' / bins + 0.5, 1) - 0.5;

    % Scattered drops only add even noise. A run of them cuts the window short, which widens the spectrum.
    isInRun = conv(double(conv(double(~isRecorded), ones(3, 1), 'same') == 3), ones(3, 1), 'same') > 0;
    isLost = window' * isInRun((1:count)' + starts) > 0.03 * sum(window);

    limit = max([band(1), 1 / count, cutoffOf(samples, hann(min(4 * count, size(samples, 1)))) + 0.5 / count]);
    [background, noise, usual] = backgroundOf(power(:, ~isLost | all(isLost)), frequencies, abs(frequencies) >= limit);
    % The window leaks a millionth as far as 12 times its resolution.
    faster = max([0; usual(abs(frequencies) > max(limit, 12 / count))]) / (noise + 1e-6 * max(median(power, 2)));
    isUsed = abs(frequencies) >= limit & abs(frequencies) <= max(band(2), 3 * limit);
    background = background(isUsed);
    data = power(isUsed, :) - background;
    blood = mean(data, 1);
    isStrong = blood > 0.5 * mean(background);
    strong = max([median(blood(isStrong | ~any(isStrong))), 0.05 * mean(background), realmin]);
    % What is far weaker than the blood says little of it, and much of the model's tails. The pedestal hides that.
    pedestal = background / strong + 0.03;
    data = max(data ./ max(blood, 0.3 * mean(background) + 1e-6 * strong), -pedestal / 2) + pedestal;
    spectra = struct('window', window, 'step', step, 'span', count / step, 'middles', starts + (count - 1) / 2, ...
                     'isUsed', isUsed, 'limit', limit, 'data', data, 'pedestal', pedestal, 'blood', blood, ...
                     'slow', sum(power(abs(frequencies) < limit, :), 1) / nnz(isUsed), ...
                     'vein', mean(background) - noise, 'faster', faster, 'isLost', isLost);
end

function cutoff = cutoffOf(samples, window)
    % That of the clutter filter. It took the noise too, so it left a notch on both sides of 0.
    count = numel(window);
    starts = unique(round(linspace(0, size(samples, 1) - count, min(24, ceil(2 * size(samples, 1) / count)))));
    power = tui.internal.flow.periodograms(samples, window, starts, count, false);
    power = median(power(:, any(power, 1) | ~any(power(:))), 2);
    near = (1:floor(count / 4))';
    noise = min(conv(power(near(end):end - near(end)), ones(7, 1) / 7, 'valid'));
    % With no noise there is only the window's leakage, which shows no notch.
    isNotch = cummax(min(power(1 + near), power(end + 1 - near))) < 0.5 * noise - 1e-7 * max(power);
    cutoff = min(0.15, (nnz(isNotch) + 0.5) / count);
end

function [background, noise, usual] = backgroundOf(power, frequencies, isClear)
    % Under the blood lie even noise, and any flow the other way that lasts. A reversal does not last through systole.
    threes = @(values) values([end, 1:end - 1]) + values + values([2:end, 1]);
    smoothed = @(values) threes(values .* isClear) ./ max(threes(isClear), 1);
    sorted = sort(power, 2);
    usual = smoothed(smoothed(sorted(:, ceil(end / 2))));
    usual(~isClear) = Inf;
    [least, quietest] = min(usual);
    % The least of noisy values is too small, so all the bins that come near it have a say. Bursts are left out.
    noise = 1.1 * median(mean(sorted(usual <= 1.5 * least, 1:ceil(0.9 * end)), 2));
    lasting = smoothed(1.5 * sorted(:, ceil(end / 4)));
    way = 1 - 2 * (sum(sign(frequencies) .* lasting .* (isClear & abs(frequencies) < 0.25)) < 0);
    % Past the quietest bin lies the artery's own flow, if it is aliased.
    isVein = way * frequencies < 0 & mod(-way * frequencies, 1) < mod(-way * frequencies(quietest), 1);
    background = max(noise, isVein .* lasting);
end
