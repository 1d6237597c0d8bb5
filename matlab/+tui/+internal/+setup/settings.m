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
            inputs = overlayStruct(overlay(inputs, changes), fieldsOf(caller, given{k}));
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
    inputs = overlay(inputs, changes);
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

function changes = fieldsOf(caller, record)
    % As TUI_Main reads Setup: an empty field is absent. The user's own go on to it, and it warns of near misses.
    changes = struct();
    for spelling = reshape(fieldnames(record), 1, [])
        [name, value] = deal(tui.internal.inputName(spelling{1}), record.(spelling{1}));
        if isempty(value) || strcmp(name, 'SessionId')
            continue
        elseif isempty(name)
            name = spelling{1};
        elseif isfield(changes, name) && ~isequaln(changes.(name), value)
            error('TUI:value', '%s: a struct has %s and another spelling of %s, and they differ. Remove one.', ...
                  caller, spelling{1}, name);
        end
        changes.(name) = value;
    end
end

function inputs = overlayStruct(inputs, fields)
    % A whole Setup with another StartTime is of another recording, and an earlier lens delay says nothing of that.
    if all(isfield(fields, {'ProcessingType', 'StartTime'})) && ~isfield(fields, 'LensCorrection') && ...
        isfield(inputs, 'StartTime') && ~isequal(fields.StartTime, inputs.StartTime)
        fields.LensCorrection = [];
    end
    inputs = overlay(inputs, fields);
end

function inputs = overlay(inputs, changes)
    names = fieldnames(changes);
    empty = cellfun(@isempty, struct2cell(changes));
    % Each pair says one thing in two ways, so a new value for either replaces both.
    [~, ~, ~, rivals] = tui.internal.inputName('');
    stale = [names(empty); reshape(rivals(any(ismember(rivals, names(~empty)), 2), :), [], 1)];
    inputs = rmfield(inputs, intersect(stale, fieldnames(inputs)));
    for name = reshape(names(~empty), 1, [])
        inputs.(name{1}) = changes.(name{1});
    end
end
