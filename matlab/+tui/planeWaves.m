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
        speed = [];
    end
    inputs = {'probe', tui.internal.setup.probeInputs('tui.planeWaves', probe), 'angles', angles, 'speed', speed};
    delays = tui.internal.core('tui.planeWaves', 'planeWaves', inputs);
end
