function [period, average, spread] = lonePeriod(speeds, isKnown, step, overhang, noise)
    % LONEPERIOD  The period, in columns, of an envelope that has under two upstrokes, and its mean over that.
    %   SPEEDS is bridged where it is not known, and has this NOISE. Its columns are STEP seconds apart, and the
    %   recording goes on for OVERHANG columns at each end. SPREAD is the standard deviation of the mean, or Inf if no
    %   whole beat can be there.
    %
    %   A recording of a beat or more ends as it began. Each period is weighed by how well it lays the end on the start.

    count = numel(speeds);
    reach = min(count - 1, max(2, round(0.012 / step)));
    ahead = (1:ceil(overhang + 0.012 / step)) / reach;
    longer = [speeds(1) + (speeds(1) - speeds(1 + reach)) * fliplr(ahead), speeds, ...
              speeds(end) + (speeds(end) - speeds(end - reach)) * ahead];
    longer = max(min(speeds), min(max(speeds), longer));
    % What is drawn on past the ends is the less sure the steeper it is.
    variances = noise^2 + (0.025 * (max(speeds) - min(speeds)))^2 + ...
        ([longer(1:numel(ahead)) - speeds(1), 0 * speeds, longer(end - numel(ahead) + 1:end) - speeds(end)] / 2).^2;
    isKnown = isKnown([ones(size(ahead)), 1:end, count * ones(size(ahead))]);
    variances(~isKnown) = (max(speeds) - min(speeds))^2 / 4;

    periods = ceil(0.33 / step):min(round(count + 2 * overhang), round(2.5 / step));
    [misfits, evidence, means] = deal(zeros(size(periods)));
    for k = 1:numel(periods)
        early = 1:numel(longer) - periods(k);
        errors = (longer(early + periods(k)) - longer(early)).^2 ./ (variances(early + periods(k)) + variances(early));
        misfits(k) = mean(errors);
        evidence(k) = -(misfits(k) - 1) / 2 * (1 + numel(early) * step / 0.15);
        phases = mod(0:numel(longer) - 1, periods(k))' + 1;
        means(k) = mean(accumarray(phases, (longer ./ variances)') ./ accumarray(phases, 1 ./ variances'));
    end
    [period, average, spread] = deal(count, mean(speeds), Inf);
    % A very short recording is more likely a systole alone than a whole beat.
    if any(misfits < 4) && periods(end) * step > 0.42
        % Resting hearts beat 45 to 130 times a minute, and most of them about 75.
        evidence = evidence - (log(periods * step / 0.8) / 0.35).^2 / 2 - log(periods);
        weights = exp(evidence - max(evidence)) / sum(exp(evidence - max(evidence)));
        [period, average] = deal(weights * periods', weights * means');
        spread = sqrt(weights * (means' - average).^2);
    end
end
