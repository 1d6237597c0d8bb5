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
    imager = [];
    if isa(probe, 'tui.Imager')
        [imager, probe] = deal(probe, probe.Inputs);
    end
    [~, x, z, y] = tui.internal.setup.probeInputs('tui.focusedWaves', probe);
    foci = tui.internal.points('tui.focusedWaves', 'foci', foci, tui.internal.pointForm(~isempty(y)));
    paths = tui.internal.setup.distances(foci, x, z, y);
    [~, nearest] = min(paths, [], 2);
    elements = [x; y; z]';
    under = elements(nearest, :);
    behind = find(foci(:, end) <= under(:, end), 1);
    if ~isempty(behind)
        error('TUI:value', ['tui.focusedWaves: focus %d has z = %g, which is not in front of the array. For a ', ...
                            'source behind it, use tui.divergingWaves.'], behind, foci(behind, end));
    end

    if isempty(imager)
        times = paths / tui.internal.numbers('tui.focusedWaves', 'speed', [speed, 1540 * ones(isempty(speed))], ...
                                             'speed');
    elseif isempty(speed) || isstruct(speed)
        times = imager.travelTimes(foci, speed);
    else
        error('TUI:class', ['tui.focusedWaves: with an imager the third input is %s; expected Surfaces, or none. ', ...
                            'The imager has its own speeds.'], tui.internal.describe(speed));
    end
    if ~isempty(options.Aperture)
        width = tui.internal.numbers('tui.focusedWaves', 'Aperture', options.Aperture, 'length');
        times(tui.internal.setup.distances(under, x, z, y) > width / 2 * (1 + 1e-9)) = NaN;
    end
    delays = max(times, [], 2) - times;
end
