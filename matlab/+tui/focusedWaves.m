function delays = focusedWaves(probe, foci, speed, varargin)
    % FOCUSEDWAVES  The transmit delays of focused beams.
    %   delays = TUI.FOCUSEDWAVES(probe, foci, speed) returns TransmitDelays: [transmits, elements], in seconds. The
    %   first element of each beam fires at time 0.
    %
    %     probe           From TUI.PROBE. It may be convex.
    %     foci     m      One row [x z] for each beam, in front of the array. A matrix probe, or an imager of a
    %                     volume, takes rows [x y z].
    %     speed    m/s    Default 1540.
    %
    %   delays = TUI.FOCUSEDWAVES(imager, foci, Surfaces) focuses through the medium of a TUI.IMAGER. With a bone it
    %   needs Surfaces, such as info.Surfaces, unless the imager has them.
    %
    %   TUI.FOCUSEDWAVES(..., 'Aperture', width) fires only the elements within half that width of each focus, along the
    %   array, which makes the walking aperture of a linear or convex array. The others get NaN. On a matrix probe
    %   the aperture is a disc.
    %
    %   Example:
    %     angles = (-20:1.25:20)' * pi / 180;
    %     delays = tui.focusedWaves(tui.probe('P4-1'), 30e-3 * [sin(angles), cos(angles)], 1540);
    %
    %   See also TUI.PLANEWAVES, TUI.DIVERGINGWAVES, TUI.PROBE, TUI.IMAGER.

    if nargin < 2
        error('TUI:nrhs', 'tui.focusedWaves was given %d inputs; expected a probe, foci and a speed.', nargin);
    elseif nargin < 3
        speed = [];
    elseif tui.internal.isText(speed)
        [speed, varargin] = deal([], [{speed}, varargin]);
    end
    options = tui.internal.options('tui.focusedWaves', struct('Aperture', []), varargin);
    if isa(probe, 'tui.Imager')
        inputs = {'probe', probe.Inputs, 'imager', true, 'Surfaces', speed};
    else
        inputs = {'probe', tui.internal.setup.probeInputs('tui.focusedWaves', probe), 'speed', speed};
    end
    delays = tui.internal.core('tui.focusedWaves', 'focusedWaves', [inputs, {'foci', foci}], options);
end
