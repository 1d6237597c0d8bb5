function found = localize(frames, x, z, varargin)
    % LOCALIZE  Find isolated microbubbles in filtered frames, to a small share of a pixel.
    %   found = TUI.LOCALIZE(frames, x, z) takes complex frames or their envelopes, [Nz, Nx, frames], as OutputType
    %   'filtered' gives them. x and z are their axes, or the matrices of a sector, in metres. Pixels of half a
    %   wavelength are fine enough. found has a row for each bubble, in the order of the frames:
    %
    %     Position    m    [x z].
    %     Frame            From 1.
    %     Amplitude        Its peak, in the units of frames.
    %     Width       m    At -6 dB, along the image's rows and its columns. Bubbles that overlap are wide.
    %
    %   It reads the noise at each place from the frames, and leaves out what could be a stronger bubble's side lobe.
    %   The frames may come from any Beamformer, and may be squared or rounded, or have their noise zeroed or clipped.
    %
    %   found = TUI.LOCALIZE(frames, x, z, Name, Value, ...) takes
    %
    %     'Threshold'   dB    How far over the noise's rms a bubble must be. The default is what the frames' own noise
    %                         passes at about one pixel in a million, or one voxel in 100 million. After 'das' that is
    %                         11.4, or 12.6 in a volume, and after the other beamformers it is more. Where noise was
    %                         zeroed or clipped, its rms counts as 11.4 (or 12.6) dB under that default. If no noise
    %                         is left, the default lies just over the least value that was kept, and 0 takes every peak.
    %     'MediumY'     m     The third axis of volumes, [Nz, Nx, Ny, frames]; also spelt 'Y'. Or x, z and MediumY are
    %                         three arrays of a frame's size, which form a grid or a mesh. Position is then [x y z],
    %                         and Width is along x, y and z. A single slice is searched as a plane: its bubbles are
    %                         put in it, and their Width across it is NaN. A bubble whose brightest voxel is on the
    %                         boundary of the volume is left out.
    %
    %   Example:
    %     x = (-10:10) * 0.3e-3;  z = (60:80) * 0.3e-3;
    %     frame = exp(-((x - 0.1e-3) / 0.6e-3).^2 - ((z' - 21.2e-3) / 0.3e-3).^2) + 0.01 * abs(randn(21));
    %     found = tui.localize(frame, x, z);
    %
    %   See also TUI.TRACK, TUI.VESSELMAP, TUI.IMAGER.

    if nargin < 3
        error('TUI:nrhs', 'tui.localize was given %d inputs; expected frames, x, z and name-value pairs.', nargin);
    end
    frames = tui.internal.onHost(frames);
    options = tui.internal.options('tui.localize', struct('Threshold', [], 'MediumY', [], 'Y', []), varargin);
    y = tui.internal.flow.thirdAxis('tui.localize', options);
    [places, shape, listed] = tui.internal.flow.movie('tui.localize', frames, x, z, y);
    [frames, order] = deal(reshape(frames, prod(shape), []), []);
    if listed
        [order, shape] = tui.internal.flow.neighbours(places, shape);
    end
    if ~isempty(order)
        [frames, places] = deal(frames(order, :), places(order, :));
    end
    % A single slice of a volume is searched as a plane.
    spanned = find(shape > 1 | numel(shape) == 2);
    if numel(shape) == 3 && (numel(spanned) < 2 || any(shape == 2))
        error('TUI:size', ['tui.localize: a frame is %dx%dx%d; expected at least 3 voxels along each axis, since ', ...
                           'a bubble has neighbours, or a single slice.'], shape(1), shape(2), shape(3));
    end
    table = search(frames, shape(spanned), options.Threshold);

    count = numel(spanned);
    [position, steps] = between(places, shape(spanned), table(:, 1:count));
    widths = NaN(size(position));
    widths(:, spanned) = table(:, count + 3:end) .* steps;
    found = struct('Position', position, 'Frame', table(:, count + 1), 'Amplitude', table(:, count + 2), ...
                   'Width', widths(:, [2:end, 1]));
    if size(table, 1) >= 10 && min(median(table(:, count + 3:end), 1)) < 1
        warning('TUI:coarsePixels', ['tui.localize: the bubbles are under a pixel wide, so their places gather at ', ...
                                     'the pixels'' centres. Image them on pixels of half a wavelength or less.']);
    end
end

function table = search(frames, shape, threshold)
    % The host copies what it hands to the module, so a long recording goes through in parts. The noise is read anew
    % in each.
    [pixels, count] = size(frames);
    least = max(64, 2^22 / pixels);
    if numel(shape) == 3
        least = min(least, max(4, 2^24 / pixels));
    end
    bounds = round(linspace(0, count, 1 + max(1, floor(count / least))));
    table = cell(numel(bounds) - 1, 1);
    for k = 1:numel(table)
        part = reshape(frames(:, bounds(k) + 1:bounds(k + 1)), [shape, bounds(k + 1) - bounds(k)]);
        table{k} = TUI_Main('localize', part, threshold, bounds(k), numel(shape));
    end
    table = vertcat(table{:});
end

function [position, steps] = between(places, shape, indices)
    % A bubble's indices lie between those of the pixels, and so does its place. STEPS has the pixels' spacing there.
    corner = max(min(floor(indices), shape - 1), 1);
    [strides, shares, steps] = deal(cumprod([1, shape(1:end - 1)]), indices - corner, zeros(size(indices)));
    index = 1 + (corner - 1) * strides';
    for stride = strides
        index = [index, index + stride]; %#ok<AGROW>
    end
    % [bubbles, coordinates, corners]. Each axis in turn halves the corners.
    position = permute(reshape(places(index, :), [size(index), size(places, 2)]), [1, 3, 2]);
    for axis = numel(shape):-1:1
        near = position(:, :, 1:end / 2);
        sides = position(:, :, end / 2 + 1:end) - near;
        [position, steps(:, axis)] = deal(near + sides .* shares(:, axis), tui.internal.flow.lengths(sides(:, :, 1)));
    end
end
