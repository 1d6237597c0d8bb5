function h = hdf5(file)
    % HDF5  Functions that read one HDF5 file through the module. Whatever is wrong with the file raises TUI:file.
    %
    %     describe(path)             Kind ('group', 'dataset' or 'absent'), Class, Members and Size.
    %     has(path)
    %     outline()                  The Path of each object in the file, whether it IsGroup, and its Class.
    %     numbers(path, default)     A dataset as doubles, fastest axis first. With no default it must be there.
    %     number(path, default)      The same, where it must be one number.
    %     slab(path, first, count)   A column of those values, from a 0-based index along the slowest axis; or all,
    %                                with []. Second values of FIRST and COUNT cut the next axis.
    %     unfit(format, ...)         Raises TUI:file for a file that opens, but does not hold what it should.

    name = tui.internal.formats.nameBytes(tui.internal.absolute(file));
    h.unfit = @(varargin) error('TUI:file', '%s opens as HDF5, but TUI cannot read it, because %s.', file, ...
                                sprintf(varargin{:}));
    h.slab = @(varargin) ask(h, file, name, varargin{:});
    h.describe = @(path) described(h.slab(path));
    h.outline = @() h.slab('', 'outline');
    h.has = @(path) ~strcmp(getfield(h.slab(path), 'Kind'), 'absent');
    h.numbers = @(varargin) several(h, varargin{:});
    h.number = @(varargin) one(h, varargin{:});
end

function reply = ask(h, file, name, path, varargin)
    path = [path, repmat('/', 1, isempty(path))];
    try
        reply = TUI_Main('hdf5', name, path, varargin{:});
    catch problem
        cause = strrep(problem.message, 'TUI_Main: ', '');
        switch problem.identifier
            case 'TUI:value'
                error('TUI:file', '%s is cut short or damaged: %s. Copy or download it again.', file, cause);
            case 'TUI:class'
                h.unfit('of %s: %s. Write it again in one file, as plain numbers, with gzip or no compression', ...
                        path, cause);
        end
        rethrow(problem);
    end
end

function object = described(object)
    cuts = [0, find(object.Members == '/'), numel(object.Members) + 1];
    names = arrayfun(@(from, to) object.Members(from + 1:to - 1), cuts(1:end - 1), cuts(2:end), 'UniformOutput', false);
    object.Members = sort(names(~cellfun('isempty', names)));
end

function values = several(h, path, default)
    object = h.slab(path);
    if nargin > 2 && (strcmp(object.Kind, 'absent') || any(object.Size == 0))
        values = default;
    elseif strcmp(object.Kind, 'absent') || any(object.Size == 0)
        h.unfit('it has no %s', path);
    elseif ~strcmp(object.Kind, 'dataset') || prod(object.Size) > 2^25
        h.unfit('%s is no table of settings', path);
    else
        values = object.Values;
        if isempty(values)
            values = double(h.slab(path, []));
        end
        if numel(values) ~= prod(object.Size)
            h.unfit('%s has no values', path);
        end
        values = reshape(values, [object.Size, 1, 1]);
    end
end

function value = one(h, path, varargin)
    value = several(h, path, varargin{:});
    if numel(value) > 1
        h.unfit('%s has %d values, and not one', path, numel(value));
    end
end
