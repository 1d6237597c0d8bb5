function [density, speed, velocity] = vesselMap(tracks, x, z, varargin)
    % VESSELMAP  Draw the tracks of bubbles on a grid, however fine.
    %   [density, speed, velocity] = TUI.VESSELMAP(tracks, x, z) takes what TUI.TRACK gives, and a grid's axes in
    %   metres, even or not. Each map is [Nz, Nx], and 0 where no track goes:
    %
    %     density           How many tracks cross the pixel, between their frames too.
    %     speed      m/s    The mean of those tracks' speeds there.
    %     velocity   m/s    The same along z, positive away from the probe.
    %
    %   TUI.VESSELMAP(tracks, x, z, 'MediumY', y) takes tracks of [x y z], and each map is [Nz, Nx, Ny]. The name may
    %   be 'Y'. An axis of one value has no thickness, so it takes only tracks that lie in that slice.
    %
    %   The densities of several sets of tracks add up, so a long recording can go through in parts.
    %
    %   Example:
    %     frame = (1:50)';
    %     tracks = tui.track(struct('Position', [frame * 2e-5, 0.02 + frame * 1e-5], 'Frame', frame), 1000);
    %     x = (0:40) * 25e-6;  z = 0.02 + (0:20) * 25e-6;
    %     [density, speed] = tui.vesselMap(tracks, x, z);
    %
    %   See also TUI.TRACK, TUI.LOCALIZE, TUI.SHOW.

    if nargin < 3
        error('TUI:nrhs', 'tui.vesselMap was given %d inputs; expected tracks, x and z.', nargin);
    elseif ~all(isfield(tracks, {'Position', 'Velocity'}))
        error('TUI:class', 'tui.vesselMap: tracks is %s; expected the Position and Velocity of tui.track.', ...
              tui.internal.describe(tracks));
    end
    options = tui.internal.options('tui.vesselMap', struct('MediumY', [], 'Y', []), varargin);
    y = tui.internal.flow.thirdAxis('tui.vesselMap', options);
    [names, given, shape] = deal({'x', 'z'}, {x, z}, [numel(z), numel(x)]);
    if ~isempty(y)
        [names, given, shape] = deal({'x', 'MediumY', 'z'}, {x, y, z}, [shape, numel(y)]);
    end
    [places, velocities, owners] = rowsOf(tracks, numel(shape));
    edges = arrayfun(@(k) edgesOf(names{k}, given{k}, places, k), 1:numel(shape), 'UniformOutput', false);
    if prod(shape) > 2^26
        error('TUI:tooLarge', 'tui.vesselMap: the grid has %d pixels; the limit is %d. Use fewer.', prod(shape), 2^26);
    end
    % A point has z last, and a map has it first.
    [counts, strides] = deal(shape([2:end, 1]), [cumprod(shape(1:end - 1)), 1]);
    starts = find(diff(owners) == 0);
    sums = zeros(prod(shape), 3);
    % Whole tracks go through together, about a million crossings at a time.
    cells = cellsOf(edges, places);
    loads = accumarray(owners(starts), 1 + sum(abs(cells(starts + 1, :) - cells(starts, :)), 2), [numel(tracks), 1]);
    parts = floor(cumsum(loads) / 2^20);
    for part = unique(parts)'
        some = starts(parts(owners(starts)) == part);
        [link, share] = pieces(edges, places, cells, some);
        between = @(rows) rows(link, :) + share .* (rows(link + 1, :) - rows(link, :));
        [middles, moves] = deal(between(places), between(velocities));
        crossed = cellsOf(edges, middles);
        inside = all(crossed >= 1 & crossed <= counts, 2);
        if ~any(inside)
            continue
        end
        % A track counts once in a pixel, however long it stays.
        pixel = 1 + (crossed(inside, :) - 1) * strides';
        [visits, ~, visit] = unique(pixel - 1 + prod(shape) * owners(link(inside)));
        values = [ones(size(pixel)), tui.internal.flow.lengths(moves(inside, :)), moves(inside, end)];
        for k = 1:3
            means = accumarray(visit(:), values(:, k)) ./ accumarray(visit(:), 1);
            sums(:, k) = sums(:, k) + accumarray(mod(visits, prod(shape)) + 1, means, [prod(shape), 1]);
        end
    end
    density = reshape(sums(:, 1), shape);
    speed = reshape(sums(:, 2), shape) ./ max(density, 1);
    velocity = reshape(sums(:, 3), shape) ./ max(density, 1);
end

function edges = edgesOf(name, axis, places, column)
    axis = tui.internal.numbers('tui.vesselMap', name, axis, 'position', Inf)';
    if isscalar(axis) && size(places, 2) == 3
        edges = axis + [-1e-6; 1e-6];
        if any(places(:, column) < edges(1) | places(:, column) >= edges(2))
            error('TUI:value', ['tui.vesselMap: %s is one slice, which has no thickness, and the tracks leave it. ', ...
                                'Give two or more values, and pick a slice of the maps.'], name);
        end
        return
    elseif numel(axis) < 2 || any(diff(axis) <= 0)
        error('TUI:value', 'tui.vesselMap: %s must be two or more strictly increasing values: a grid''s axis.', name);
    end
    edges = [1.5 * axis(1) - axis(2) / 2; (axis(1:end - 1) + axis(2:end)) / 2; 1.5 * axis(end) - axis(end - 1) / 2];
end

function cells = cellsOf(edges, places)
    % How many edges lie at or below each coordinate: its pixel, or 0 or one past the last outside the grid.
    cells = zeros(size(places));
    for axis = 1:numel(edges)
        [own, values] = deal(edges{axis}, places(:, axis));
        cells(:, axis) = interp1(own, (1:numel(own))', min(max(values, own(1)), own(end)), 'previous');
        cells(values < own(1), axis) = 0;
    end
end

function [places, velocities, owners] = rowsOf(tracks, dimensions)
    [places, velocities, owners] = deal(zeros(0, dimensions), zeros(0, dimensions), zeros(0, 1));
    counts = cellfun('size', {tracks.Position}, 1);
    columns = unique(cellfun('size', [{tracks.Position}, {tracks.Velocity}], 2));
    if ~isequal(counts, cellfun('size', {tracks.Velocity}, 1)) || numel(columns) > 1 || any(columns < 2 | columns > 3)
        error('TUI:size', ['tui.vesselMap: a track''s Position and Velocity must be as many rows of [x z], or in ', ...
                           'every track of [x y z].']);
    elseif any(columns > dimensions)
        error('TUI:size', ['tui.vesselMap: the tracks are rows of [x y z], but the grid is a plane. Give ', ...
                           '''MediumY'', y; sum(density, 3) is then a projection.']);
    elseif any(columns < dimensions)
        error('TUI:size', ['tui.vesselMap: the tracks are rows of [x z], but the grid is a volume. Leave out ', ...
                           '''MediumY'', or give it to tui.localize too.']);
    elseif any(counts)
        places = tui.internal.flow.positions('tui.vesselMap', 'Position', vertcat(tracks.Position));
        velocities = vertcat(tracks.Velocity);
        velocities = reshape(tui.internal.numbers('tui.vesselMap', 'Velocity', velocities(:), ...
                                                  {-1e4, 1e4, 'm/s', ''}, Inf), [], dimensions);
        owners = reshape(repelem(1:numel(counts), counts), [], 1);
    end
end

function [link, share] = pieces(edges, places, cells, starts)
    % The links that begin at the rows STARTS, cut where they cross an edge: each piece's link, and how far along it
    % the piece's middle is.
    cuts = [starts, 0 * starts; starts, 1 + 0 * starts];
    for axis = 1:numel(edges)
        [low, counts] = deal(min(cells(starts, axis), cells(starts + 1, axis)), ...
                             abs(cells(starts + 1, axis) - cells(starts, axis)));
        if any(counts)
            own = reshape(repelem(1:numel(starts), counts'), [], 1);
            before = cumsum(counts) - counts;
            [link, edge] = deal(starts(own), edges{axis}(low(own) + (1:numel(own))' - before(own)));
            share = (edge - places(link, axis)) ./ (places(link + 1, axis) - places(link, axis));
            cuts = [cuts; link, share]; %#ok<AGROW>
        end
    end
    cuts = sortrows(cuts);
    piece = find(diff(cuts(:, 1)) == 0 & diff(cuts(:, 2)) > 1e-9);
    [link, share] = deal(cuts(piece, 1), (cuts(piece, 2) + cuts(piece + 1, 2)) / 2);
end
