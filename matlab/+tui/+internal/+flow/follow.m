function trace = follow(spectra, trials, profile, broadenings, peak)
    % FOLLOW  The top speed of a vessel of one PROFILE in each window of BLOODSPECTRA, from among the TRIALS.
    %   BROADENINGS has one value, or one for each window. PEAK is about the highest speed. TRACE has a row of
    %
    %     turns, errors   The top speed, in turns from frame to frame, and its standard deviation.
    %     isHeard         Whether the window holds that blood.
    %     isLoud          Whether it holds something far stronger, such as a burst of clutter.
    %     strength        Its echo over the usual one.
    %     gain            The share of its spectrum's shape that the vessel explains.
    %
    %   and one excess: how many times the model the spectra usually are in their worst bin, less what chance gives.

    [data, count] = deal(spectra.data, numel(spectra.window));
    % Windows whose broadenings are within a quarter of each other share their models.
    broadenings = broadenings + zeros(size(spectra.blood));
    groups = round(4 * log(max(broadenings, 0.02) / max(min(broadenings), 0.02)));
    costs = zeros(numel(trials), numel(groups));
    for group = fliplr(unique(groups))
        isIn = groups == group;
        [models, passed] = tui.internal.flow.vesselSpectra(spectra, profile, median(broadenings(isIn)), trials);
        costs(:, isIn) = tui.internal.flow.whittle(models, data(:, isIn));
    end
    [least, best] = min(costs, [], 1);
    flat = tui.internal.flow.whittle(spectra.pedestal, data);
    gain = 1 - (least + 1e-9) ./ (flat + 1e-9);
    isHeard = gain > 0.6 & ~spectra.isLost;

    % The blood's echo is about as strong at any speed, once the clutter filter's part is allowed for. Fast windows
    % count most towards the usual strength, since clutter is slow.
    strength = spectra.blood ./ max(passed(best), 0.2);
    [sorted, order] = sort(strength);
    votes = cumsum(isHeard(order) .* min(abs(trials(best(order))), peak) + eps);
    usual = max(sorted(find(votes >= votes(end) / 2, 1)), realmin);
    isLoud = spectra.blood + spectra.slow > 6 * usual;
    isHeard = isHeard & ~isLoud & strength > usual / 30;

    % Blood cannot jump in speed. That tells flow which has reversed from flow which is aliased.
    regrets = min(1, (costs - least) ./ max(flat - least, 1e-9)) + 0.02 * (abs(trials') > 0.5);
    path = tui.internal.flow.smoothestPath(regrets .* isHeard, trials' / peak);
    isHeard = isHeard & regrets(path + numel(trials) * (0:numel(path) - 1)) < 0.6;
    % The path cuts corners, so it only tells which valley of the costs is meant.
    beyond = max(0, abs(trials' - trials(path)) - 0.2 * abs(trials(path)) - 1 / count);
    [least, place, bend] = tui.internal.flow.bottoms(costs + count * beyond);
    turns = interp1(trials, place);
    isHeard = isHeard & abs(turns) > 0.7 * spectra.limit;
    errors = 1.5 * interp1(gradient(trials), place) .* sqrt(least ./ bend ./ max(2, abs(turns) * count));

    isEven = isHeard & groups == 0 & abs(turns) > 2 * spectra.limit;
    ratios = data(:, isEven) ./ models(:, round(place(isEven)));
    ratios = sort(ratios ./ mean(ratios, 1), 2);
    trace = struct('turns', turns, 'errors', errors, 'isHeard', isHeard, 'isLoud', isLoud, ...
                   'strength', strength / usual, 'gain', gain, ...
                   'excess', max([0; mean(ratios(:, 1:ceil(0.8 * end)), 2)]) - 10 / sqrt(nnz(isEven)));
end
