function vessel = likeliestVessel(spectra, trials, turns, isFast, sweeps, speckle)
    % LIKELIESTVESSEL  The profile and the broadening that match the windows in which the blood ISFAST.
    %   TURNS is a rough top speed for each window, and SWEEPS its change within it. A steep profile and a wide
    %   broadening look much alike, so the broadening that the SPECKLE leads one to expect has a say.
    %
    %   Several profiles may still fit, with top speeds that differ. vessel.scale turns the best one's speeds into the
    %   mean of them all, and vessel.spread is their standard deviation about that, as a share.

    profiles = tui.internal.flow.vesselProfiles();
    columns = find(isFast & sweeps <= max(0.04, median(sweeps(isFast))));
    columns = columns(unique(round(linspace(1, numel(columns), 100))));
    [data, sweep, turns] = deal(spectra.data(:, columns), sqrt(mean(sweeps(columns).^2)), turns(columns));
    isNear = any(abs(trials' - turns) < 0.4 * abs(turns) + 1 / numel(spectra.window), 2);
    % Flow that is never slow may be the alias of flow the other way.
    trials = trials(isNear | (min(abs(turns)) > 0.15 & trials' * sign(median(turns)) < -0.5));

    shares = [0, 0.04, 0.08, 0.12, 0.17, 0.22, 0.28, 0.35];
    shares = shares(1 + nnz(shares(2:5) < 0.6 * speckle.broadening):end);
    [totals, tops] = deal(zeros(numel(shares), size(profiles, 2)));
    for k = 1:numel(shares)
        models = tui.internal.flow.vesselSpectra(spectra, profiles, hypot(shares(k), sweep), trials);
        costs = reshape(tui.internal.flow.whittle(models(:, :), data), numel(trials), []);
        [least, place] = tui.internal.flow.bottoms(costs);
        totals(k, :) = mean(reshape(least, size(profiles, 2), []), 2);
        tops(k, :) = median(abs(reshape(interp1(trials, place), size(profiles, 2), []) ./ (turns + eps)), 2);
    end
    fine = (shares(1):0.005:shares(end))';
    [totals, tops] = deal(interp1(shares, log(totals + 1e-4), fine, 'spline'), interp1(shares, tops, fine));
    if ~isnan(speckle.broadening)
        % More than was expected is the likelier, since the angle may have been left out, or the flow be disturbed.
        surprise = (fine - speckle.broadening) / (0.15 * speckle.broadening + 0.01);
        totals = totals + 0.05 * log(1 + surprise.^2) + 0.1 * min(surprise, 0).^2;
    end
    [totals, best] = min(totals, [], 1);
    [least, kind] = min(totals);
    scales = tops(best + numel(fine) * (0:numel(best) - 1)) / max(tops(best(kind), kind), realmin);
    % The fewer speckles have passed, the less a better fit proves. A top speed that is far off is another alias.
    weights = exp((least - totals) / (0.05 + speckle.chance)) .* (abs(scales - 1) < 0.4);
    weights = weights / max(sum(weights), realmin);
    scale = 1 + weights * (scales' - 1);
    vessel = struct('profile', profiles(:, kind), 'broadening', fine(best(kind)), ...
                    'spread', sqrt(weights * (scales' - scale).^2));
    models = tui.internal.flow.vesselSpectra(spectra, vessel.profile, hypot(vessel.broadening, sweep), trials);
    vessel.scale = scale * centroidRatio(spectra, data, models, trials, vessel.broadening);
end

function ratio = centroidRatio(spectra, data, models, trials, broadening)
    % The match rests on a spectrum's tails, and a short pulse's are lopsided. But it is the echo's mean frequency that
    % scales the velocities, so the models are moved until they have the data's centroid. Slow bins count least.
    [~, best] = min(tui.internal.flow.whittle(models, data), [], 1);
    tops = trials(best) + eps;
    frequencies = (find(spectra.isUsed) - 1) / numel(spectra.isUsed);
    shares = (mod(frequencies - 0.75 * tops + 0.5, 1) - 0.5) ./ tops + 0.75;
    weights = shares .* (shares > 0 & shares < 1.1 + 3 * broadening);
    centroid = @(values) sum(sum(shares .* weights .* (values - spectra.pedestal))) / ...
        sum(sum(weights .* (values - spectra.pedestal)));
    ratio = max(0.95, min(1.05, centroid(data) / centroid(models(:, best))));
end
