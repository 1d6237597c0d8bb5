function [result, info, id, message] = wires(s, data)
    % WIRES  Image a head. RESULT has the worst wire's Error and that in Depth, the mean Width, and the mean Peak in dB.
    %   A wire that has no peak within 2 mm of its place is infinitely far off.

    % Only the rows within 2 mm of a wire are read, and their neighbours.
    places = data.truth.wires;
    isRead = any(abs(s.MediumZ(:)' - places(:, 2)) <= 2e-3, 1);
    s.MediumZ = s.MediumZ(conv(double(isRead), [1, 1, 1], 'same') > 0);
    [id, message, image, info] = support.warned(@() support.call(s));
    [errors, widths, peaks] = deal(Inf(size(places)), Inf(size(places, 1), 1), zeros(size(places, 1), 1));
    for k = 1:size(places, 1)
        near = abs(s.MediumZ(:) - places(k, 2)) <= 2e-3 & abs(s.MediumX(:)' - places(k, 1)) <= 2e-3;
        peaks(k) = max(image(near));
        try
            [position, widths(k)] = support.spots(image, s.MediumX, s.MediumZ, places(k, :));
            errors(k, :) = position - places(k, :);
        catch
            % The brightest pixel is on a flank that runs out of the image.
        end
    end
    result = struct('Error', max(hypot(errors(:, 1), errors(:, 2))), 'Depth', max(abs(errors(:, 2))), ...
                    'Width', mean(widths), 'Peak', mean(20 * log10(peaks)));
end
