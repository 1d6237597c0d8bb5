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

    known = catalogue();
    if nargin == 0
        result = {known.Name};
        return
    elseif tui.internal.isText(varargin{1})
        [model, pairs] = deal(named(known, char(varargin{1})), varargin(2:end));
    elseif nargin == 1
        error('TUI:nrhs', 'tui.probe was given %s alone; expected a name, or a pitch and a count.', ...
              tui.internal.describe(varargin{1}));
    else
        [model, pairs] = deal(described(varargin{1:2}), varargin(3:end));
        if ~isempty(pairs) && isnumeric(pairs{1})
            pairs = [{'CenterFrequency'}, pairs];
        end
    end
    options = tui.internal.options('tui.probe', rmfield(model, {'Name', 'Pitch', 'Count', 'Source'}), pairs);

    along = ((1:model.Count(1)) - (model.Count(1) + 1) / 2) * model.Pitch(1);
    result = struct('Name', model.Name, 'ElementX', along, 'ElementZ', zeros(size(along)), 'CenterFrequency', [], ...
                    'Pitch', model.Pitch, 'Radius', Inf, 'Source', model.Source);
    if ~isscalar(model.Count)
        if ~isequal(options.Radius, Inf)
            error('TUI:value', ['tui.probe: a matrix probe is flat; expected no ''Radius''. For a curved one, ', ...
                                'give a struct of your own ElementX, ElementY and ElementZ.']);
        end
        [x, y] = ndgrid(along, ((1:model.Count(2)) - (model.Count(2) + 1) / 2) * model.Pitch(2));
        [result.ElementX, result.ElementY, result.ElementZ] = deal(x(:)', y(:)', zeros(1, numel(x)));
    elseif ~isequal(options.Radius, Inf)
        bend = {along(end) / (pi / 2), 1, 'metres, or Inf', 'If it is in millimetres, multiply by 1e-3.'};
        result.Radius = tui.internal.numbers('tui.probe', 'Radius', options.Radius, bend);
        result.ElementX = result.Radius * sin(along / result.Radius);
        result.ElementZ = result.Radius * (cos(along / result.Radius) - 1);
    end
    if ~isempty(options.CenterFrequency)
        result.CenterFrequency = tui.internal.numbers('tui.probe', 'CenterFrequency', options.CenterFrequency, ...
                                                      'frequency');
    end
    result = withLens(result, options.LensThickness, options.LensSoundSpeed);
end

function known = catalogue()
    must = 'getparam.m of MUST, by D. Garcia, which follows Verasonics'' computeTrans.m';
    proteus = 'get_transducer_properties.m of PROTEUS, by N. Blanken and others';
    known = [entry('P4-1', 0.295e-3, 96, 2.5e6, Inf, [proteus, '. The lens is that of TUI''s sample recordings.'])
             entry('L7-4', 0.298e-3, 128, 5.208e6, Inf, 'Verasonics'' computeTrans.m')
             entry('L11-5v', 0.3e-3, 128, 7.6e6, Inf, must)
             entry('P4-2v', 0.3e-3, 64, 2.72e6, Inf, must)
             entry('C5-2v', 0.508e-3, 128, 3.57e6, 49.57e-3, must)
             entry('L22-14v', 0.1e-3, 128, 15.625e6, Inf, ...
                   ['Verasonics'' computeTrans.m, whose frequency is a quarter of the highest sampling rate. ', ...
                    'The band is 14 to 22 MHz by ', proteus])];
    [known(1).LensThickness, known(1).LensSoundSpeed] = deal(1.3e-3, 970);
end

function model = entry(name, pitch, count, frequency, radius, source)
    model = struct('Name', name, 'Pitch', pitch, 'Count', count, 'CenterFrequency', frequency, 'Radius', radius, ...
                   'LensThickness', [], 'LensSoundSpeed', [], 'Source', source);
end

function model = described(pitch, count)
    if numel(pitch) > 2 || numel(count) > 2 || (numel(pitch) == 2 && isscalar(count))
        error('TUI:size', ['tui.probe: the pitch is %s and the count %s; expected one number for each, or ', ...
                           '[pitchX pitchY] and [countX countY].'], ...
              tui.internal.describe(pitch), tui.internal.describe(count));
    end
    unit = {1e-6, 0.02, 'metres', 'If it is in millimetres, multiply by 1e-3. The pitch comes before the count.'};
    pitch = tui.internal.numbers('tui.probe', 'the pitch', pitch, unit, max(numel(pitch), 1));
    count = tui.internal.numbers('tui.probe', 'the count', count, 'count', max(numel(count), 1));
    tui.internal.numbers('tui.probe', 'the count of all elements', prod(count), 'count');
    model = entry('', pitch .* ones(size(count)), count, [], Inf, '');
end

function model = named(known, name)
    plain = @(names) regexprep(names, '[-_ ]', '');
    model = known(strcmpi(plain(name), plain({known.Name})));
    if isempty(model)
        error('TUI:value', ...
              'tui.probe: there is no probe ''%s''; expected %s. For another, give its pitch and count.', ...
              name, strjoin({known.Name}, ', '));
    end
end

function result = withLens(result, thickness, speed)
    if isequal(thickness, 0) || (isempty(thickness) && isempty(speed))
        return
    elseif isempty(thickness) || isempty(speed)
        error('TUI:missingField', 'tui.probe: give both ''LensThickness'' and ''LensSoundSpeed'', or neither.');
    end
    result.LenseThickness = tui.internal.numbers('tui.probe', 'LensThickness', thickness, 'length');
    result.LenseSoundSpeed = tui.internal.numbers('tui.probe', 'LensSoundSpeed', speed, 'speed');
end
