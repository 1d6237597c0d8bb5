function [firsts, weights] = volumeFront(s, times, leans)
    % VOLUMEFRONT  The time and weight of each plane wave from an area of a flat array.
    %   The weight fades where the point that would have to send a voxel's ray lies outside the aperture's octagon.
    %   TIMES and LEANS are those of ORACLE.VOLUMERAYS.

    [places, speed] = deal([s.ElementX(:), s.Setup.ElementY(:)], s.Setup.WaterSoundSpeed);
    [sides, wavelength] = deal([cosd([0, 45, 90, 135]); sind([0, 45, 90, 135])], speed / s.Setup.CenterFrequency);
    [firsts, weights] = deal(zeros(size(times, 1), size(s.Setup.TransmitDelays, 1)));
    for t = 1:size(firsts, 2)
        delays = s.Setup.TransmitDelays(t, :);
        firing = ~isnan(delays);
        steering = [places(firing, :), ones(nnz(firing), 1)] \ (speed * delays(firing)');
        [firsts(:, t), sender] = min(times + delays, [], 2);
        ray = (1:size(times, 1))' + (sender - 1) * size(times, 1);
        way = max(speed * times(ray), wavelength);
        % The wave would come from here, if the array went on.
        wanted = (places(sender, :) + way .* ([leans(ray), leans(ray + numel(times))] - steering(1:2)')) * sides;
        [low, high] = deal(min(places(firing, :) * sides), max(places(firing, :) * sides));
        past = max(max(wanted - high, low - wanted) ./ way ./ max(0.1, wavelength ./ (high - low)), [], 2);
        weights(:, t) = cos(pi / 2 * max(past, 0)).^2 .* (past < 1);
    end
end
