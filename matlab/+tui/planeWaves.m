function delays = planeWaves(probe, angles, speed)
    % PLANEWAVES  The transmit delays of steered plane waves.
    %   delays = TUI.PLANEWAVES(probe, angles, speed) returns TransmitDelays: [transmits, elements], in seconds. The
    %   first element of each wave fires at time 0.
    %
    %     probe           From TUI.PROBE. It may be convex.
    %     angles   rad    From the z axis, which points into the body. A positive angle leans towards +x.
    %     speed    m/s    That of the layer in which the waves have these angles. Default 1540.
    %
    %   With a matrix probe, angles has a row [a b] for each wave, whose delays go as sin(a) x + sin(b) y. A column
    %   steers along x alone. A row of more than two is refused, since a row of two is one wave.
    %
    %   Example:
    %     probe = tui.probe('L7-4');
    %     delays = tui.planeWaves(probe, (-10:5:10) * pi / 180, 1540);
    %     [a, b] = ndgrid((-7:7:7) * pi / 180);
    %     delays = tui.planeWaves(tui.probe(0.3e-3, [32, 32]), [a(:), b(:)]);
    %
    %   See also TUI.DIVERGINGWAVES, TUI.PROBE, TUI.IMAGER.

    if nargin < 2
        error('TUI:nrhs', 'tui.planeWaves was given %d inputs; expected a probe, angles and a speed.', nargin);
    elseif nargin < 3
        speed = 1540;
    end
    [~, x, z, y] = tui.internal.setup.probeInputs('tui.planeWaves', probe);
    if isempty(y)
        angles = tui.internal.numbers('tui.planeWaves', 'angles', angles, 'angle', Inf)';
        paths = sin(angles) * x + cos(angles) * z;
    else
        paths = directions(angles) * [x; y; z];
    end
    delays = (paths - min(paths, [], 2)) / tui.internal.numbers('tui.planeWaves', 'speed', speed, 'speed');
end

function vectors = directions(angles)
    % Each wave's unit vector, as a row [x y z].
    if ~ismatrix(angles) || size(angles, 2) > 2 || isempty(angles)
        error('TUI:size', ['tui.planeWaves: angles is %s; expected a row [a b] for each wave of a matrix probe, ', ...
                           'or a column to steer along x alone. Transpose it.'], tui.internal.describe(angles));
    end
    sines = zeros(size(angles, 1), 2);
    sines(1:numel(angles)) = sin(tui.internal.numbers('tui.planeWaves', 'angles', angles(:), 'angle', Inf));
    steep = find(sum(sines.^2, 2) >= 1, 1);
    if ~isempty(steep)
        error('TUI:value', ['tui.planeWaves: wave %d has sin(a)^2 + sin(b)^2 = %.2f, which is no direction; ', ...
                            'expected under 1. Steer it less.'], steep, sum(sines(steep, :).^2));
    end
    vectors = [sines, sqrt(1 - sum(sines.^2, 2))];
end
