function result = probe(varargin)
    % PROBE  The geometry of a named probe, or of any evenly spaced array.
    %   probe = TUI.PROBE(name) takes 'P4-1', 'L7-4', 'L11-5v', 'L22-14v', 'P4-2v' or 'C5-2v'. TUI.PROBE() lists them.
    %   probe = TUI.PROBE(pitch, count) and TUI.PROBE(pitch, count, frequency) describe your own, in m and Hz.
    %   probe = TUI.PROBE([pitchX pitchY], [countX countY], frequency) is a flat matrix probe, whose elements are
    %   numbered along x first. One pitch serves both ways.
    %
    %   TUI.PROBE(..., Name, Value, ...) sets or changes
    %
    %     'CenterFrequency'   Hz
    %     'Radius'            m     That of a convex row of elements. Default: Inf, which is flat.
    %     'LensThickness'     m     0 takes the lens away.
    %     'LensSoundSpeed'    m/s
    %
    %   probe has
    %
    %     ElementX, ElementZ  m     The elements' centres. x runs along the array and z into the body, from the middle
    %                               of the array's face. The ends of a convex array are at z < 0.
    %     ElementY            m     Only for a matrix probe. y completes a right-handed x, y, z.
    %     CenterFrequency     Hz
    %     LenseThickness      m     Only where the lens is known: among the named probes, for the P4-1. Lenses vary,
    %     LenseSoundSpeed     m/s   so give your own measurement if you have one.
    %     Name, Pitch, Radius, and Source, which says where each figure comes from.
    %
    %   Example:
    %     probe = tui.probe('P4-1');
    %     disp(probe.Source)
    %     own = tui.probe(0.6e-3, 32, 5e6);
    %     matrix = tui.probe([0.3e-3, 0.3e-3], [32, 32], 3e6);
    %
    %   See also TUI.PLANEWAVES, TUI.DIVERGINGWAVES, TUI.IMAGER.

    if nargin == 0
        known = tui.internal.core('tui.probe', 'probes', {});
        result = {known.Name};
        return
    elseif tui.internal.isText(varargin{1})
        [model, pairs] = deal({'name', varargin{1}}, varargin(2:end));
    elseif nargin == 1
        error('TUI:nrhs', 'tui.probe was given %s alone; expected a name, or a pitch and a count.', ...
              tui.internal.describe(varargin{1}));
    else
        [model, pairs] = deal({'pitch', varargin{1}, 'count', varargin{2}}, varargin(3:end));
        if ~isempty(pairs) && isnumeric(pairs{1})
            pairs = [{'CenterFrequency'}, pairs];
        end
    end
    options = tui.internal.unset({'CenterFrequency', 'Radius', 'LensThickness', 'LensSoundSpeed'});
    result = tui.internal.core('tui.probe', 'probe', model, tui.internal.options('tui.probe', options, pairs));
end
