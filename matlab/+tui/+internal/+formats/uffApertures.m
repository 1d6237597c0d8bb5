function drives = uffApertures(h, waves, places)
    % UFFAPERTURES  The weight with which each wave of TUI.INTERNAL.FORMATS.UFF drives each element.
    %   A window only switches elements off. As in USTB, it is as wide as the focal distance over the f-number.

    drives = ones(numel(waves), size(places, 1));
    pitch = min([sqrt(sum(diff(places, 1, 1).^2, 2)); 1e-3]);
    beams = [];
    for k = 1:numel(waves)
        [source, named] = deal(waves(k).Source, @(name) [waves(k).Path, '/apodization/', name]);
        weights = h.numbers(named('apodization_vector'), []);
        isListed = numel(weights) == size(places, 1);
        if isListed
            drives(k, :) = weights;
        end
        if isempty(source)
            continue
        end
        [nearest, element] = min(sqrt(sum((places - source).^2, 2)));
        window = h.number(named('window'), 0);
        % Window 7 is both a Tukey window and that of a single element.
        if nearest < 0.1 * pitch || (window == 7 && nearest < pitch)
            drives(k, (1:end) ~= element) = 0;
        elseif ~isListed && ismember(window, 1:7) && (~waves(k).IsBehind || isAimedAt(h, named('focus'), source))
            beams = [beams, beamOf(h, waves(k).Path, source, k)]; %#ok<AGROW>
        end
    end
    if ~isempty(beams)
        beams = withOrigins(beams);
    end
    centre = centreOfCurvature(places);
    for beam = beams
        inside = isInside(beam, places, centre);
        drives(beam.Wave, :) = inside | ~any(inside);
    end
end

function aimed = isAimedAt(h, focus, source)
    % A diverging wave has a window only if its apodization was given the source for a focus.
    place = cellfun(@(axis) h.numbers([focus, '/', axis], NaN), {'x', 'y', 'z'}, 'UniformOutput', false);
    aimed = all(cellfun(@isscalar, place)) && norm([place{:}] - source) < 1e-5;
end

function beam = beamOf(h, path, source, wave)
    inXAndY = @(name, default) bothWays(h.numbers([path, '/apodization/', name], default));
    beam = struct('Wave', wave, 'Focus', source, 'Numbers', inXAndY('f_number', 1), ...
                  'Least', inXAndY('minimum_aperture', 0), 'Most', inXAndY('maximum_aperture', Inf), ...
                  'Tilt', [reshape(h.numbers([path, '/apodization/tilt'], 0), 1, []), 0], ...
                  'Scan', getfield(h.describe([path, '/apodization/focus']), 'Class'), ...
                  'Origin', pointAt(h, [path, '/origin'], [0, 0, 0]), ...
                  'Middle', pointAt(h, [path, '/apodization/origin'], []), ...
                  'Apex', pointAt(h, [path, '/apodization/focus/origin'], ...
                                  pointAt(h, [path, '/apodization/focus/apex'], [0, 0, 0])));
end

function values = bothWays(values)
    values = [values(1), values(min(2, end))];
end

function place = pointAt(h, path, place)
    if h.has([path, '/distance'])
        place = tui.internal.formats.uffPoint(h, path);
    end
end

function beams = withOrigins(beams)
    % Every wave is stored with an origin, which is 0 unless it was set. Where none was, the beams leave one point if
    % they were aimed with a sector scan, or if their foci lie on an arc about 0. Else each is under its focus: [].
    isSet = any(any(vertcat(beams.Origin)));
    foci = vertcat(beams.Focus);
    spread = @(values) max(values) - min(values);
    isFan = spread(sqrt(sum(foci.^2, 2))) + 1e-7 < spread(foci(:, 3)) / 10;
    for k = 1:numel(beams)
        if ~isSet && strcmp(beams(k).Scan, 'uff.sector_scan')
            beams(k).Origin = beams(k).Apex;
        elseif ~isSet && ~(isFan && isempty(beams(k).Scan))
            beams(k).Origin = [];
        end
        beams(k).IsSet = isSet;
    end
end

function centre = centreOfCurvature(places)
    % The z of the circle's centre that the elements lie on, seen along y; [] for a flat array.
    [x, z] = deal(places(:, 1), places(:, 3));
    centre = [];
    if max(z) - min(z) > 1e-5 && all(isfinite([x; z]))
        fitted = [2 * z, ones(size(z))] \ (x.^2 + z.^2);
        centre = fitted(1);
    end
end

function inside = isInside(beam, places, centre)
    % ACROSS is each element's distance from the beam's middle in x and y, and DEPTH that of the focus.
    focus = beam.Focus;
    if isempty(centre)
        origin = tui.internal.field(beam, 'Middle', beam.Origin);
        if isempty(origin)
            [apart, tilt] = deal(focus - places, beam.Tilt(1:2));
            across = apart(:, 1:2) .* cos(tilt) - apart(:, 3) .* sin(tilt);
            depth = apart(:, 1:2) .* sin(tilt) + apart(:, 3) .* cos(tilt);
        else
            [across, depth] = deal(places(:, 1:2) - origin(1:2), norm(focus - origin));
        end
    else
        % On a curved array a beam leaves along the normal, unless it was given an origin on the face.
        [radius, way] = deal(hypot(places(1, 1), places(1, 3) - centre), sign(mean(places(:, 3)) - centre));
        bearing = @(points) atan2(points(:, 1), way * (points(:, 3) - centre));
        foot = [radius * sin(bearing(focus)), focus(2), centre + way * radius * cos(bearing(focus))];
        for origin = {beam.Origin(1:3 * beam.IsSet), beam.Middle}
            if ~isempty(origin{1}) && abs(hypot(origin{1}(1), origin{1}(3) - centre) - radius) < 2e-3
                foot = origin{1};
            end
        end
        across = [radius * (bearing(places) - bearing(foot)), places(:, 2) - foot(2)];
        depth = norm(focus - foot);
    end
    widths = min(max(abs(depth) ./ beam.Numbers, beam.Least), beam.Most);
    inside = 2 * abs(across) <= widths;
    % A row has one aperture along y, whatever its f-number there.
    inside = (inside(:, 1) & (inside(:, 2) | tui.internal.formats.isLevel(places(:, 2))))';
end
