function [times, places, slowness] = lineEchoes(scene, back, points)
    % LINEECHOES  The echo of a face in a plane, for each [receiver, transmit] of a SCENE.
    %   POINTS are rows [x z] along the face, a quarter of a wavelength apart, and BACK their times to the elements.
    %   TIMES is the least by way of them. PLACES numbers the wavelength of the face that gives it, and is NaN at the
    %   face's ends. SLOWNESS is the ray's along the face there, and Inf for a wave whose edge is what lights the place.

    [transmits, count] = deal(size(scene.delays, 1), size(points, 1));
    [times, at, slowness] = deal(zeros(numel(scene.x), transmits));
    along = hypot(gradient(points(:, 1)), gradient(points(:, 2)));
    for t = 1:transmits
        on = find(~isnan(scene.delays(t, :)));
        [out, first] = min(back(:, on) + scene.delays(t, on), [], 2);
        slope = abs(gradient(out) ./ along);
        if numel(on) > 2
            slope(scene.x(on(first)) == min(scene.x(on)) | scene.x(on(first)) == max(scene.x(on))) = Inf;
        end
        both = out + back;
        [~, at(:, t)] = min(both(2:end - 1, :), [], 1);
        at(:, t) = at(:, t) + 1;
        near = both(at(:, t) + (0:numel(scene.x) - 1)' * count + (-1:1));
        shift = max(-1, min(1, (near(:, 1) - near(:, 3)) ./ (2 * near * [1; -2; 1])));
        times(:, t) = near(:, 2) - shift .* (near(:, 1) - near(:, 3)) / 4;
        slowness(:, t) = slope(at(:, t));
    end
    places = ceil(at / 4);
    places(at <= 2 | at >= count - 1) = NaN;
end
