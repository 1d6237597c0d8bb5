function [shift, found] = pointShift(head, varargin)
    % POINTSHIFT  How far the faces that are FOUND in a SUPPORT.RANDOMHEAD move its point from where the true ones do.
    %   The point is imaged without the skull's echo, so that the shift is the faces' alone. Further arguments are
    %   settings for the search.

    record = @(varargin) tui.simulate(head.Probe, head.Point, 'Surfaces', head.Faces, ...
                                      'TransmitDelays', head.Delays, varargin{:});
    [rf, Setup] = record();
    [across, down] = deal((-4:0.25:4) * 1e-3, (-2:0.1:2) * 1e-3);
    [x, y, z] = deal(head.Point(1) + across, head.Point(2) + across, head.Point(3) + down);
    imager = tui.Imager(head.Probe, 0, z(end), Setup, 'MediumY', 0, 'Backend', support.backend(), varargin{:});
    [~, ~, ~, info] = support.warned(@() imager.reconstruct(rf));
    found = info.Surfaces;

    rf = record('SkullEcho', [0, 0]);
    placeWith = @(faces) middle(tui.Imager(head.Probe, 0, 0, Setup, 'Surfaces', faces, ...
                                           'Backend', support.backend()), rf, {z, x, y});
    shift = norm(placeWith(head.Faces) - placeWith(found));
end

function place = middle(imager, rf, axes)
    % The centroid of what is over 0.7 of the peak. Every other voxel is enough to tell which box of AXES holds that.
    coarse = imaged(imager, rf, cellfun(@(axis) axis(1:2:end), axes, 'UniformOutput', false));
    [i, j, k] = ind2sub(size(coarse), find(coarse >= 0.4 * max(coarse(:))));
    about = @(axis, bright) axis(max(1, 2 * min(bright) - 2):min(end, 2 * max(bright)));
    axes = cellfun(about, axes, {i, j, k}, 'UniformOutput', false);
    image = imaged(imager, rf, axes);
    core = double(max(image(:) - 0.7 * max(image(:)), 0));
    [z, x, y] = ndgrid(axes{:});
    place = core' * [x(:), y(:), z(:)] / sum(core);
end

function image = imaged(imager, rf, axes)
    imager.set('MediumZ', axes{1}, 'MediumX', axes{2}, 'MediumY', axes{3});
    [~, ~, image] = support.warned(@() imager.reconstruct(rf));
end
