function [places, shape, listed] = movie(caller, frames, x, z, y)
    % MOVIE  Check frames against their axes or list of pixels: [Nz, Nx, frames], or [Nz, Nx, Ny, frames] with a Y.
    %   PLACES has a row for each pixel of a frame, [x z] or [x y z]. SHAPE is a frame's size, with as many values.
    %   LISTED says that the pixels came as a list, and not as axes.

    if ~isnumeric(frames) || issparse(frames)
        error('TUI:class', '%s: frames is %s; expected a full numeric array. Check the order of the inputs.', ...
              caller, tui.internal.describe(frames));
    elseif isempty(frames) || ndims(frames) > 4 || (ndims(frames) > 3 && isempty(y))
        error('TUI:size', ['%s: frames is %s; expected [Nz, Nx, frames], as OutputType ''filtered'' gives, or ', ...
                           '[Nz, Nx, Ny, frames] with ''MediumY'', y.'], caller, tui.internal.describe(frames));
    end
    shape = [size(frames, 1), size(frames, 2)];
    if isempty(y)
        [places, listed] = ofPlane(caller, shape, x, z);
    elseif isscalar(y) && ismatrix(x) && ismatrix(z)
        y = tui.internal.numbers(caller, 'MediumY', y, 'position');
        if size(frames, 3) > 1 && size(frames, 4) > 1
            error('TUI:size', '%s: frames is %s, but MediumY is one slice. Give the y of every slice.', ...
                  caller, tui.internal.describe(frames));
        end
        [places, listed] = ofPlane(caller, shape, x, z);
        [places, shape] = deal([places(:, 1), y + 0 * places(:, 1), places(:, 2)], [shape, 1]);
    else
        [places, shape, listed] = ofVolume(caller, frames, {x, y, z});
    end
end

function [places, listed] = ofPlane(caller, shape, x, z)
    blank = zeros(shape);
    listed = tui.internal.pixelList.isList(caller, blank, x, z);
    if listed
        tui.internal.picture.onGrid(caller, 'a frame', blank, x, z, true);
        [x, z] = deal(reshape(x, shape), reshape(z, shape));
    end
    [~, X, Z] = tui.internal.picture.envelope(caller, blank, x, z, listed);
    if ~listed
        [X, Z] = meshgrid(X, Z);
    end
    places = [X(:), Z(:)];
end

function [places, shape, listed] = ofVolume(caller, frames, given)
    [names, values] = deal({'x', 'MediumY', 'z'}, cell(1, 3));
    for k = 1:3
        values{k} = tui.internal.numbers(caller, names{k}, reshape(given{k}, [], 1), 'position', Inf)';
    end
    [shape, counts] = deal([size(frames, 1), size(frames, 2), size(frames, 3)], cellfun('prodofsize', given));
    vectors = all(cellfun(@isvector, given));
    if ~vectors && ~isequal(size(given{1}), size(given{2}), size(given{3}))
        described = cellfun(@tui.internal.describe, given, 'UniformOutput', false);
        error('TUI:size', '%s: x is %s, MediumY %s and z %s; expected three vectors, or three arrays of one size.', ...
              caller, described{:});
    end
    % On a grid, three vectors of n values would have frames of n by n by n.
    listed = ~vectors || (all(counts == prod(shape(1:2))) && any(shape(1:2) == 1));
    [expected, form] = deal(counts([3, 1, 2]), '[Nz, Nx, Ny] =');
    if listed
        [expected, form] = deal([size(given{1}, 1), size(given{1}, 2), size(given{1}, 3)], 'the size of the list,');
        if vectors
            expected(1:2) = shape(1:2);
        end
        % After a list of matrices the frames may follow at once.
        if expected(3) == 1 && ndims(frames) == 3
            shape(3) = 1;
        end
    end
    if ~isequal(shape, expected) || (listed && prod(shape) ~= counts(1))
        error('TUI:size', ['%s: frames is %s; expected %s %dx%dx%d, and then the frames. Give the x, z and ', ...
                           'MediumY that they were made with.'], caller, tui.internal.describe(frames), form, ...
              expected(1), expected(2), expected(3));
    elseif ~listed
        if ~all(cellfun(@(axis) all(diff(axis) > 0), values))
            error('TUI:value', '%s: x, z or MediumY is out of order; expected strictly increasing values.', caller);
        end
        [values{[3, 1, 2]}] = ndgrid(values{[3, 1, 2]});
    end
    places = [values{1}(:), values{2}(:), values{3}(:)];
end
