function [shift, found] = pointShift(head)
    % POINTSHIFT  How far the faces that are FOUND in a SUPPORT.RANDOMHEAD move its point from where the true ones do.
    %   The point is imaged without the skull's echo, so that the shift is the faces' alone.

    record = @(varargin) tui.simulate(head.Probe, head.Point, 'Surfaces', head.Faces, ...
                                      'TransmitDelays', head.Delays, varargin{:});
    [rf, Setup] = record();
    [across, down] = deal((-4:0.25:4) * 1e-3, (-2:0.1:2) * 1e-3);
    [x, y, z] = deal(head.Point(1) + across, head.Point(2) + across, head.Point(3) + down);
    imager = tui.Imager(head.Probe, 0, z(end), Setup, 'MediumY', 0, 'Backend', support.backend());
    [~, ~, ~, info] = support.warned(@() imager.reconstruct(rf));
    found = info.Surfaces;

    rf = record('SkullEcho', [0, 0]);
    imager = tui.Imager(head.Probe, x, z, Setup, 'MediumY', y, 'Backend', support.backend());
    [z, x, y] = ndgrid(z, x, y);
    places = {head.Faces, found};
    for k = 1:2
        imager.set('Surfaces', places{k});
        [~, ~, image] = support.warned(@() imager.reconstruct(rf));
        core = double(max(image(:) - 0.7 * max(image(:)), 0));
        places{k} = core' * [x(:), y(:), z(:)] / sum(core);
    end
    shift = norm(places{1} - places{2});
end
