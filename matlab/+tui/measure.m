function result = measure(image, x, z, varargin)
    % MEASURE  The place and width of points, and the contrast of a region, in an image.
    %   m = TUI.MEASURE(image, x, z, Name, Value, ...) takes one envelope or complex image, [Nz, Nx], and its pixels in
    %   metres. x runs along the array, and z into the body. They may also be a list of pixels, such as TUI.SECTOR
    %   gives: two matrices or vectors of the image's size, in any order. Give 'Points', 'Inside' or both:
    %
    %     'Points'    m    A row [x z] near each point target.
    %     'Radius'    m    How far from there its peak is looked for. Default 2e-3.
    %     'Apex'      m    [x z] from which the beams run, for widths across and along them.
    %     'Inside'    m    A region: the circle [x z radius], or a logical mask of the image's size.
    %     'Outside'   m    Its background, in the same form; pixels of 'Inside' are left out of it. Default, for a
    %                      circle: the ring of the same area that starts at 1.2 radii.
    %
    %   For points, m has a row for each:
    %
    %     Position    m    [x z] of the peak, between the pixels.
    %     Width       m    At -6 dB: [along x, along z], or with 'Apex' [across, along] the beam. NaN where the image
    %                      ends first.
    %     Peak             The envelope there.
    %
    %   A point with no peak within 'Radius' is all NaN, and TUI:noPeak warns. TUI:samePeak warns of two points
    %   that give one peak. For a region, in which the pixels of a list count by their areas, m has
    %
    %     Contrast    dB   The mean power inside, over that outside.
    %     GCNR             The generalised contrast-to-noise ratio: 1 less the overlap of the two histograms. Their bins
    %                      hold equal shares of the pixels, so no compression changes it. Chance alone gives 0.1 to 0.3
    %                      in regions of a few hundred speckles. The pixels of a grid count alike, even if it is uneven.
    %
    %   m = TUI.MEASURE(volume, x, z, 'MediumY', y, ...) measures a volume, [Nz, Nx, Ny], or a list of voxels as in
    %   TUI.SHOW. 'Y' is the same as 'MediumY'. Points, Apex and Position are then [x y z], and a region is the sphere
    %   [x y z radius], whose default background is a shell of its volume. Width is along x, y and z, or with 'Apex'
    %   across the beam with no y, across it the other way, and along it.
    %
    %   A scalar y is one slice. Position has that y, the Width along y is NaN, and a region is what the slice cuts
    %   from the sphere. A point that is further than 'Radius' from the slice has no peak.
    %
    %   Example:
    %     d = tui.sample('skull_curved');
    %     x = (-12:0.2:12) * 1e-3;  z = (18:0.2:47) * 1e-3;
    %     imager = tui.Imager(tui.probe('P4-1'), x, z, 'Fs', d.fs, 'StartTime', d.t0, 'WaterSoundSpeed', 1560, ...
    %                         'BoneSoundSpeed', 3200, 'BrainSoundSpeed', 1540);
    %     m = tui.measure(imager.reconstruct(d.rf), x, z, 'Points', d.truth.wires, 'Inside', d.truth.cyst)
    %
    %   See also TUI.SHOW, TUI.SECTOR, TUI.IMAGER, TUI.SIMULATE.

    if nargin < 3
        error('TUI:nrhs', 'tui.measure was given %d inputs; expected an image, x, z and name-value pairs.', nargin);
    end
    image = tui.internal.onHost(image);
    defaults = struct('Points', [], 'Radius', 2e-3, 'Apex', [], 'Inside', [], 'Outside', []);
    options = tui.internal.picture.optionsWithY('tui.measure', defaults, varargin, {});
    if isempty(options.MediumY)
        [image, space] = inPlane(image, x, z);
    else
        [image, space] = inVolume(image, x, z, options.MediumY);
    end
    if isempty(options.Inside) && (isempty(options.Points) || ~isempty(options.Outside))
        error('TUI:missingField', 'tui.measure: give ''Points'', or a region with ''Inside''.');
    end
    count = space.dimensions;
    if ~isempty(options.Apex)
        options.Apex = tui.internal.numbers('tui.measure', 'Apex', options.Apex, 'position', count);
    end
    result = struct();
    if ~isempty(options.Points)
        near = tui.internal.points('tui.measure', 'Points', options.Points, {count, 2, space.point});
        radius = tui.internal.numbers('tui.measure', 'Radius', options.Radius, 'length');
        found = zeros(size(near, 1), 2 * count + 1);
        for k = 1:size(near, 1)
            found(k, :) = spot(image, space, near(k, :), radius, options.Apex);
        end
        result = struct('Position', found(:, 1:count), 'Width', found(:, count + 1:end - 1), 'Peak', found(:, end));
        warnOfSharedPeaks(result);
    end
    if ~isempty(options.Inside)
        [inside, outside] = regions(options, space);
        used = [find(inside(:)); find(outside(:))];
        column = @(values) reshape(values(used), [], 1);
        [result.Contrast, result.GCNR] = tui.internal.measurement.regionContrast(column(image), ...
                                                                                 column(space.areas), column(inside));
    end
end

function [image, space] = inPlane(image, x, z)
    % SPACE has what differs between a plane and a volume: each pixel's distance from a point, the check of a mask,
    % and the figures of the peak at a pixel. SLICE is the y of a volume that has only one.
    listed = tui.internal.pixelList.isList('tui.measure', image, x, z);
    [image, x, z] = tui.internal.picture.envelope('tui.measure', image, x, z, listed);
    if listed
        layout = tui.internal.pixelList.layOut('tui.measure', x, z);
        distance = @(from) hypot(x - from(1), z - from(2));
    else
        layout = struct('x', x, 'z', z, 'order', reshape(1:numel(image), size(image)), 'areas', ones(size(image)));
        distance = @(from) hypot(x - from(1), z' - from(2));
    end
    space = struct('dimensions', 2, 'point', '[x z], or [x y z] with ''MediumY''', 'ball', '[x z radius]', ...
                   'slice', [], 'areas', layout.areas, 'distance', distance);
    space.checked = @(name, mask) tui.internal.picture.onGrid('tui.measure', name, mask, x, z, listed);
    space.figures = @(index, apex) planeSpot(image, layout, index, apex);
end

function [image, space] = inVolume(image, x, z, y)
    voxels = tui.internal.picture.voxels('tui.measure', image, x, z, y);
    checked = @(name, values) double(tui.internal.picture.onVoxels('tui.measure', name, values, voxels));
    [image, x, y, z] = deal(checked('the image', image), voxels.x, voxels.y, voxels.z);
    if isscalar(y)
        [image, plane] = inPlane(image, x, z);
        space = struct('slice', y, 'areas', plane.areas);
        space.distance = @(from) hypot(plane.distance(from([1, 3])), y - from(2));
        space.figures = @(index, apex) atY(plane.figures(index, apex(1:2:end)), y);
    else
        image = tui.internal.picture.magnitude('tui.measure', image);
        space = struct('slice', [], 'areas', voxels.volumes .* ones(size(image)));
        [X, Y, Z] = tui.internal.picture.placesOf(voxels);
        space.distance = @(from) hypot(hypot(X - from(1), Z - from(3)), Y - from(2));
        if isempty(voxels.mesh)
            space.figures = @(index, apex) tui.internal.measurement.volumeSpot(image, {x, y, z}, index, apex);
        else
            space.figures = @(index, apex) tui.internal.measurement.meshSpot(image, voxels.mesh, index, apex);
        end
    end
    [space.dimensions, space.point, space.ball, space.checked] = deal(3, '[x y z]', '[x y z radius]', checked);
end

function figures = planeSpot(image, layout, index, apex)
    if isempty(layout.order)
        figures = tui.internal.measurement.listSpot(image, layout, index, apex);
    else
        figures = tui.internal.measurement.gridSpot(reshape(image(layout.order), size(layout.order)), layout.x, ...
                                                    layout.z, find(layout.order == index), apex);
    end
end

function figures = atY(figures, y)
    y(isnan(figures(1))) = NaN;
    figures = [figures(1), y, figures(2:3), NaN, figures(4:5)];
end

function figures = spot(image, space, near, radius, apex)
    figures = NaN(1, 2 * numel(near) + 1);
    if any(abs(space.slice - near(2)) > radius)
        warning('TUI:noPeak', 'The slice at y = %g does not pass within %g m of %s. Measure it in a volume.', ...
                space.slice, radius, written(near));
        return
    end
    within = space.distance(near) <= radius;
    if ~any(within(:))
        error('TUI:value', 'tui.measure: the image has no pixel within %g m of %s. Check Points and Radius.', ...
              radius, written(near));
    end
    [height, index] = max(image(:) .* within(:));
    if height > 0
        figures = space.figures(index, apex);
    end
    if isnan(figures(1))
        warning('TUI:noPeak', 'There is no peak within %g m of %s. Widen ''Radius'' or the image.', ...
                radius, written(near));
    end
end

function text = written(point)
    text = ['[', strtrim(sprintf('%g ', point)), ']'];
end

function warnOfSharedPeaks(result)
    % A peak midway between two pixels may be found from either, at places that differ a little.
    apart = 0;
    for along = result.Position
        apart = hypot(apart, along - along');
    end
    same = triu(apart <= max(0, min(result.Width, [], 2) / 10), 1);
    for later = find(any(same, 1))
        warning('TUI:samePeak', ['Points %d and %d give one peak, at %s. Narrow ''Radius'', ', ...
                                 'unless the image does not resolve them.'], ...
                find(same(:, later), 1), later, written(result.Position(later, :)));
    end
end

function [inside, outside] = regions(options, space)
    [inside, radii] = region('Inside', options.Inside, space);
    if ~isempty(options.Outside)
        outside = region('Outside', options.Outside, space) & ~inside;
    elseif ~isempty(radii)
        % A ring in a plane and a shell in a volume, each of about the region's own size.
        reach = hypot(1.2, 1);
        if all(size(radii) > 1) && ~ismatrix(radii)
            reach = (1.2^3 + 1)^(1 / 3);
        end
        outside = radii >= 1.2 & radii <= reach;
    else
        error('TUI:missingField', 'tui.measure: ''Inside'' is a mask, so give ''Outside'' too.');
    end
    [inside, outside] = deal(inside & space.areas > 0, outside & space.areas > 0);
    if min(nnz(inside), nnz(outside)) < 4
        error('TUI:value', ['tui.measure: Inside has %d pixels and Outside has %d; expected 4 or more in each. ', ...
                            'Check that they lie in the image.'], nnz(inside), nnz(outside));
    end
end

function [mask, radii] = region(name, value, space)
    % RADII is each pixel's distance from the centre of a circle or sphere, over its radius.
    radii = [];
    if isnumeric(value) && numel(value) <= space.dimensions + 2
        circle = tui.internal.numbers('tui.measure', name, value, 'position', space.dimensions + 1);
        radius = tui.internal.numbers('tui.measure', ['the radius of ', name], circle(end), 'length');
        radii = space.distance(circle) / radius;
        value = radii <= 1;
    end
    value = space.checked(name, value);
    if ~all(value(:) == 0 | value(:) == 1)
        error('TUI:value', 'tui.measure: %s has other values than 0 and 1; expected a mask, or %s.', name, space.ball);
    end
    mask = value == 1;
end
