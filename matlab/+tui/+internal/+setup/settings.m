function [inputs, options] = settings(caller, inputs, given, options)
    % SETTINGS  Lay structs and name-value pairs, in their order, over the inputs of an upload.
    %   INPUTS is one struct with Setup's fields and the geometry, under the names of TUI.INTERNAL.INPUTNAME. An empty
    %   value removes a field. OPTIONS holds the defaults of the caller's own names.

    if nargin < 4
        options = struct();
    end
    changes = struct();
    k = 1;
    while k <= numel(given)
        if isstruct(given{k}) && isscalar(given{k})
            inputs = tui.internal.core(caller, 'overlay', {'inputs', inputs, 'changes', changes, 'layer', given{k}});
            [changes, k] = deal(struct(), k + 1);
            continue
        end
        name = nameOf(caller, given{k}, fieldnames(options));
        if k == numel(given)
            error('TUI:nrhs', '%s: ''%s'' has no value; expected name-value pairs.', caller, name);
        elseif isfield(options, name)
            options.(name) = given{k + 1};
        else
            changes.(name) = given{k + 1};
        end
        k = k + 2;
    end
    inputs = tui.internal.core(caller, 'overlay', {'inputs', inputs, 'changes', changes});
end

function name = nameOf(caller, spelling, own)
    if ~tui.internal.isText(spelling)
        error('TUI:class', '%s: an input is %s; expected a name, or one struct such as Setup. Check their order.', ...
              caller, tui.internal.describe(spelling));
    end
    spelling = char(spelling);
    [name, names] = tui.internal.inputName(spelling);
    if strcmp(name, 'SessionId')
        error('TUI:value', '%s picks a session of its own. Remove ''SessionId''.', caller);
    elseif isempty(name)
        name = ['', own{strcmpi(spelling, own)}];
    end
    if isempty(name)
        error('TUI:value', '%s: there is no setting ''%s''%s. See help %s.', caller, spelling, ...
              offer(spelling, [own(:)', names]), caller);
    end
end

function text = offer(spelling, names)
    text = TUI_Main('nearest', spelling, strjoin(names, ' '));
    if ~isempty(text)
        text = sprintf('; the nearest is ''%s''', text);
    end
end
