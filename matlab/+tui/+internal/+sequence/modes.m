function cycles = modes(shots)
    % MODES  Sort a list of shots into modes, such as B-mode and Doppler, in the order in which they are stored.
    %   Each is [transmits, repeats]: indices into the list, with the repeats in the order in which they were fired.

    kindsOf = @tui.internal.sequence.kindsOf;
    forms = kindsOf(shots.Samples, shots.Rate, shots.Frequency, shots.Band, shots.IsIq, shots.Cancels, shots.Form);
    kinds = kindsOf(forms, shots.Delays, shots.Drives, shots.Channels, shots.Heard, shots.Start, shots.Settings);
    [~, fired] = sortrows([shots.Stretch(:, 1), shots.Time(:, 1)]);
    cycles = {};
    for form = 1:max(forms)
        cycles = [cycles, repeats(fired(forms(fired) == form), kinds)]; %#ok<AGROW>
    end
    cycles = cellfun(@sortrows, cycles, 'UniformOutput', false);
    [~, order] = sort(cellfun(@(cycle) min(cycle(:)), cycles));
    cycles = cycles(order);
end

function cycles = repeats(members, kinds)
    % MEMBERS are in the order of their firing. They repeat as a whole, or each in a packet, as in colour flow.
    [own, count] = deal(kinds(members), numel(members));
    periods = find(mod(count, 1:count) == 0);
    period = periods(find(arrayfun(@(period) isequal(own(1:end - period), own(1 + period:end)), periods), 1));
    times = accumarray(own, 1);
    times = times(own);
    if period < count || max(times) < 3
        cycles = {reshape(members, period, [])};
        return
    end
    % Shots that are fired equally often belong together, unless that would tear an ensemble apart, as it would where
    % B-mode shares an angle with it.
    if any(times ~= times(1))
        ensemble = longestEnsemble(own);
        if ~isempty(ensemble) && any(times(ensemble(:)) ~= times(ensemble(1)))
            cycles = {reshape(members(ensemble), size(ensemble))};
            members(ensemble) = [];
            if ~isempty(members)
                cycles = [cycles, repeats(members, kinds)];
            end
            return
        end
    end
    cycles = {};
    for often = reshape(unique(times), 1, [])
        together = members(times == often);
        [~, order] = sort(kinds(together));
        cycles{end + 1} = reshape(together(order), often, [])'; %#ok<AGROW>
    end
end

function ensemble = longestEnsemble(own)
    % The places, [transmits, repeats], of the longest stretch in which some shots come round three times or more.
    ensemble = [];
    for period = 1:floor(numel(own) / 3)
        breaks = [0; find(own(1:end - period) ~= own(1 + period:end)); numel(own) - period + 1];
        [span, k] = max(diff(breaks));
        rounds = 1 + floor((span - 1) / period);
        if rounds >= 3 && rounds * period > numel(ensemble)
            ensemble = breaks(k) + reshape(1:rounds * period, period, rounds);
        end
    end
end
