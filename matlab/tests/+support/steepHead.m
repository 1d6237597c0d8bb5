function head = steepHead(seed, arrays)
    % STEEPHEAD  A SUPPORT.RANDOMHEAD under five waves that are steep for its pitch, or nearly so.
    %   They are plane waves out to 10 to 35 degrees, or diverge from 0.4 to 1.4 widths behind the array.

    head = support.randomHead(seed, arrays);
    draws = support.uniform([1, 3], 1000 + seed);
    widths = [max(head.Probe.ElementX) - min(head.Probe.ElementX), max(head.Probe.ElementY) - min(head.Probe.ElementY)];
    spread = support.fiveWays(head.Probe);
    if draws(1) < 1 / 3
        [head.Delays, kind] = deal(tui.planeWaves(head.Probe, spread * (10 + 25 * draws(2)) * pi / 180), 'plane');
    else
        sources = [spread .* widths * (0.1 + 0.4 * draws(2)), -max(widths) * (0.4 + draws(3)) * ones(5, 1)];
        [head.Delays, kind] = deal(tui.divergingWaves(head.Probe, sources), 'diverging');
    end
    head.Name = regexprep(head.Name, '\d+ \w+ waves', ['5 steep ', kind, ' waves']);
end
