function pulse = beats(envelope, step, span, noise)
    % BEATS  The velocities of an envelope's mean beat, and of each beat.
    %   ENVELOPE is NaN in its gaps. Its columns are STEP seconds apart, and come from windows that are SPAN columns
    %   long. NOISE is its standard deviation in systole. PULSE has
    %
    %     values     [peak systolic, end diastolic, mean, least], with their signs. Systole is the faster way.
    %     errors     The standard deviations of the first three.
    %     each       A column [its foot's column; peak systolic; end diastolic; mean] for each beat. NaN was not seen.
    %     envelope   With the mean beat in its gaps.
    %     doubt      What the recording lacks, or ''.
    %
    %   The greatest of noisy values is too great. So the beats are laid over each other, and a curve goes through them.

    isKnown = ~isnan(envelope);
    straight = tui.internal.flow.bridged(envelope);
    calm = smoothed(straight, max(0.02 / step, span / 2));
    way = 1 - 2 * (-min(calm) > max(calm));
    [speeds, straight, calm] = deal(way * envelope, way * straight, way * calm);
    extremes = @(calm) [max(calm), min(calm), mean(straight), min(calm)];
    pulse = struct('values', extremes(calm), 'errors', [0, 0, 0], 'each', zeros(4, 0), 'envelope', straight, ...
                   'doubt', '');

    if max(calm) - min(calm) <= max(0.2 * abs(mean(calm)), min(4 * noise, 0.5 * max(calm)))
        % Steady flow has no peak to keep, so it is smoothed until its noise is under 1%.
        reach = max(0.12 / step, span * (noise / max(0.007 * max(calm), realmin))^2);
        pulse.values = extremes(smoothed(straight, reach));
        pulse.errors(:) = noise * sqrt(span / max(span, 2 * nnz(isKnown)));
        if max([0, diff(tui.internal.flow.runs(~isKnown))]) * step > 0.15 && mean(isKnown) < 0.9
            pulse.doubt = 'its gaps are long enough to hide the systole';
        end
    else
        rises = tui.internal.flow.upstrokes(calm, isKnown, step, span);
        if numel(rises) > 1
            pulse = meanBeat(speeds, rises, median(diff(rises)), step, span, noise);
        else
            [period, average, spread] = tui.internal.flow.lonePeriod(straight, isKnown, step, span / 2, noise);
            if isinf(spread)
                pulse.each = [rises; repmat(pulse.values(1:3)', size(rises))];
                pulse.doubt = 'the recording holds no whole beat';
            else
                pulse = meanBeat(speeds, loneRise(rises, calm, period, step), period, step, span, noise);
                [pulse.values(3), pulse.errors(3)] = deal(average, hypot(pulse.errors(3), spread));
                pulse.each(2:4) = pulse.values(1:3);
            end
        end
    end
    [pulse.values, pulse.envelope] = deal(way * pulse.values, way * pulse.envelope);
    pulse.each(2:4, :) = way * pulse.each(2:4, :);
end

function rise = loneRise(rise, calm, period, step)
    % An upstroke that the recording's ends have cut is whole once the start is put after the end.
    if isempty(rise)
        [count, period] = deal(numel(calm), round(period));
        twice = tui.internal.flow.bridged([calm, NaN(1, period - count), calm(max(1, count - period + 1):end)]);
        rises = [tui.internal.flow.upstrokes(twice, true(size(twice)), step, 0), count];
        rise = rises(1) - period * (rises(1) > count);
    end
end

function pulse = meanBeat(speeds, rises, period, step, span, noise)
    [count, lags] = deal(numel(speeds), round(-0.4 * period):round(0.6 * period));
    rises = aligned(speeds, rises, lags);
    % The beats that the recording's ends have cut count for little, since their times are only guessed.
    marks = [rises(1) - [2, 1] * period, rises, rises(end) + [1, 2] * period];
    laid = interp1(speeds, marks' + lags);
    [beat, weights] = meanOf(laid, [0.1; 0.1; ones(numel(rises), 1); 0.1; 0.1]);
    reach = max(0.04 / step, span / 2);
    curve = smoothed(tui.internal.flow.bridged(beat), reach);
    % The steepest tangent leaves the diastole so many columns before the rise.
    lead = (curve(lags == 0) - median(curve(lags < -0.15 * period))) / max(max(diff(curve)), realmin);
    lead = max(0, min(0.12 * period, lead));
    [values, isSeen, places] = peakAndFoot(beat, lags, lead, reach, step);

    owners = max(1, cumsum(accumarray(max(1, min(count + 1, ceil(marks' + lags(1)))), 1, [count + 1, 1]))');
    usual = interp1(lags, curve, max(lags(1), min(lags(end), (1:count) - marks(owners(1:count)))));
    filled = usual + tui.internal.flow.bridged(speeds - usual);
    overBeats = @(values) diff(interp1(0.5:count + 0.5, [0, cumsum(values)], rises), 1, 2);
    [areas, lengths] = deal(overBeats(filled), diff(rises, 1, 2));
    heard = overBeats(~isnan(speeds)) ./ lengths;
    each = [rises - 1.6 * lead; zeros(2, numel(rises)); areas ./ lengths, NaN];
    each(4, heard < 0.7) = NaN;
    for k = 1:numel(rises)
        [each(2:3, k), isOwn] = peakAndFoot(laid(k + 2, :), lags, lead, reach, step);
        each([false, ~isOwn], k) = NaN;
    end

    % Where no beat was heard, the straight line across may be too early or too late.
    blind = tui.internal.flow.runs(isnan(beat));
    area = 0.1 * (diff(blind) + 1) .* (curve(min(blind(2, :) + 1, end)) - curve(max(blind(1, :) - 1, 1)));
    % The envelope's errors last for about a window.
    errors = noise * sqrt(span ./ [reach, period / 6, period] ./ max(1, [weights(places), numel(rises) - 1]));
    % The beats that are mostly filled in count least towards the mean.
    pulse = struct('values', [values, sum(heard.^4 .* areas) / sum(heard.^4 .* lengths), min([curve, values(2)])], ...
                   'errors', hypot(errors, [0, 0, norm(area) / period]), 'each', each, 'envelope', filled, 'doubt', '');
    if ~all(isSeen) || mean(isnan(beat)) > 0.35
        pulse.doubt = 'gaps, or the recording''s ends, hide the same part of every beat';
    end
end

function rises = aligned(speeds, rises, lags)
    % A rise in a gap is placed where the rest of its beat matches the others.
    isSure = ~isnan(interp1(speeds, rises));
    if any(isSure)
        beat = meanOf(interp1(speeds, rises(isSure)' + lags), 1);
        shifts = round(lags(1) / 3):-round(lags(1) / 3);
        for k = find(~isSure)
            misfits = meanOf((interp1(speeds, rises(k) + shifts + lags') - beat').^2, 1);
            [~, best] = min(misfits .* (1 + (shifts / lags(1)).^2));
            rises(k) = max(1, min(numel(speeds), rises(k) + shifts(best)));
        end
    end
end

function [means, totals] = meanOf(values, weights)
    % Down each column, of what is not NaN.
    weights = weights .* ~isnan(values);
    values(isnan(values)) = 0;
    totals = sum(weights, 1);
    means = sum(weights .* values, 1) ./ totals;
end

function [values, isSeen, places] = peakAndFoot(beat, lags, lead, reach, step)
    % The peak systolic and end-diastolic VALUES of a beat, whether its gaps leave them to be seen, and their columns.
    curve = smoothed(tui.internal.flow.bridged(beat), reach);
    [peak, top] = max(curve(lags >= 0));
    top = top + nnz(lags < 0);
    % The diastole is drawn on, as a line, from well before the rise to near the foot of its steepest tangent.
    isBefore = ~isnan(beat) & lags <= -2 * lead;
    offsets = (lags(isBefore)' + 1.3 * lead) / max(0.3 * numel(lags), 4);
    weights = sqrt(max(0, 1 - offsets.^2));
    fit = [weights, weights .* offsets; 1e-9, 0; 0, 0.1] \ [weights .* beat(isBefore)'; 0; 0];
    % A reversal dies away, and does not run on into forward flow.
    values = [peak, max(min(fit(1), curve(nnz(lags <= -1.6 * lead))), min(curve(lags < 0)))];
    places = [top, nnz(lags <= -2 * lead)];

    % The peak may lie in a gap that ends the beat, that touches its highest known part, or that covers the rise's top.
    gaps = tui.internal.flow.runs(isnan(beat));
    margin = 0.012 / step + 1;
    isLong = (diff(gaps) + 1) * step > 0.035;
    isOver = gaps(1, :) <= top + margin & (gaps(2, :) >= top - margin | lags(gaps(2, :)) > 1.5 * lead);
    isSeen = [~any(isLong & isOver), any(isBefore & lags > -2 * lead - 0.06 / step) && nnz(weights) * step > 0.02];
end

function values = smoothed(values, reach)
    % A parabola through the values within REACH of each, which keeps the height of a peak.
    reach = min(reach, numel(values));
    offsets = (-floor(reach):floor(reach)) / max(reach, 2);
    weights = 1 - offsets.^2;
    kernel = weights .* (sum(weights .* offsets.^4) - sum(weights .* offsets.^2) * offsets.^2);
    mirrored = [values, fliplr(values)];
    values = conv(mirrored(1 + mod(-floor(reach):numel(values) + floor(reach) - 1, numel(mirrored))), ...
                  kernel / sum(kernel), 'valid');
end
