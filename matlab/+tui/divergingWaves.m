function delays = divergingWaves(probe, sources, speed)
    % DIVERGINGWAVES  The transmit delays of waves that spread from virtual sources behind the array.
    %   delays = TUI.DIVERGINGWAVES(probe, sources, speed) returns TransmitDelays: [transmits, elements], in seconds.
    %   The first element of each wave fires at time 0.
    %
    %     probe           From TUI.PROBE. It may be convex.
    %     sources  m      One row [x z] for each wave. z points into the body, so a source has z < 0. At z = -d behind
    %                     the middle of a flat array of width w, the wave opens by 2 * atan(w / (2 * d)).
    %                     A matrix probe takes rows [x y z].
    %     speed    m/s    That of the layer under the lens. Default 1540.
    %
    %   A skull is measured only where its echo comes back to the array. To find all of it, spread the sources along x,
    %   and along y in a volume.
    %
    %   Example:
    %     probe = tui.probe('P4-2v');
    %     delays = tui.divergingWaves(probe, [-5 -10; 0 -10; 5 -10] * 1e-3, 1540);
    %
    %   See also TUI.PLANEWAVES, TUI.FOCUSEDWAVES, TUI.PROBE, TUI.IMAGER.

    if nargin < 2
        error('TUI:nrhs', 'tui.divergingWaves was given %d inputs; expected a probe, sources and a speed.', nargin);
    elseif nargin < 3
        speed = [];
    end
    inputs = {'probe', tui.internal.setup.probeInputs('tui.divergingWaves', probe), 'sources', sources, 'speed', speed};
    delays = tui.internal.core('tui.divergingWaves', 'divergingWaves', inputs);
end
