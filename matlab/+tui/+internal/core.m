function [result, warnings] = core(caller, command, inputs, options)
    % CORE  Run one of the module's commands, and raise its error and its warnings in the name of the CALLER.
    %   INPUTS is a row of name-value pairs, and OPTIONS a struct of more. Messages use the names as they are given.
    %   A caller that takes the WARNINGS raises them itself.

    if nargin > 3
        inputs = [inputs, tui.internal.setup.asPairs(options)];
    end
    pairs = num2cell(reshape(inputs, 2, []), 1);
    for k = find(cellfun('isclass', inputs(2:2:end), 'struct'))
        pairs{k} = spread(pairs{k}{:});
    end
    pairs = [cell(2, 0), pairs{:}];
    outcome = TUI_Main('toolbox', command, pairs{:});
    if ~isempty(outcome.Problem)
        error(outcome.Problem.Identifier, '%s', told(caller, outcome.Problem.Message));
    end
    warnings = outcome.Warnings;
    for k = 1:numel(warnings) * (nargout < 2)
        tui.internal.warn(warnings(k).Identifier, '%s', told(caller, warnings(k).Message));
    end
    result = resolved(outcome.Result, inputs);
end

function message = told(caller, message)
    if strncmp(message, 'cannot ', 7)
        message = [caller, ' ', message];
    else
        message = [caller, ': ', message];
    end
end

function pairs = spread(name, records)
    % Octave copies a struct that it hands to a MEX file, but no array. Long lists of structs hold small arrays.
    pairs = {name; records};
    if ~isempty(records) && numel(records) <= 64
        [members, values] = deal(fieldnames(records), struct2cell(records(:)));
        names = [{[name, '/']}; cellfun(@(member) [name, '/', member], members, 'UniformOutput', false)];
        values = [cell(1, numel(records)); reshape(values, numel(members), numel(records))];
        pairs = [repmat(names', 1, numel(records)); values(:)'];
    end
end

function value = resolved(value, inputs)
    % The module gives back what it was given by saying where that lies.
    if ~isstruct(value) || ~isscalar(value)
        return
    elseif isfield(value, 'GivenInput')
        origin = value;
        value = inputs{2 * find(strcmpi(origin.GivenInput, inputs(1:2:end)), 1)}(origin.Element);
        for k = 1:numel(origin.Path)
            value = value.(origin.Path(k).Name);
        end
        return
    end
    names = fieldnames(value);
    for name = reshape(names(cellfun('isclass', struct2cell(value), 'struct')), 1, [])
        value.(name{1}) = resolved(value.(name{1}), inputs);
    end
end
