function values = onVoxels(caller, name, values, voxels, manyFrames)
    % ONVOXELS  Check that an array is one volume on VOXELS, or with MANYFRAMES any number of them.
    %   Returns [Nz, Nx, Ny, frames] in the array's own class. A mesh, or a list at one y, keeps its shape.

    if ~isnumeric(values) && ~islogical(values)
        error('TUI:class', '%s: %s is %s; expected numbers. Check the order of the inputs.', ...
              caller, name, tui.internal.describe(values));
    end
    manyFrames = nargin > 4 && manyFrames;
    [expected, given] = deal(voxels.shape, [size(values), 1, 1]);
    if voxels.isList && manyFrames && expected(3) == 1 && ndims(values) == 3
        given([3, 4]) = given([4, 3]);
    end
    if voxels.isList && max(expected(1:2)) == prod(expected) && isequal(given([2, 1, 3]), expected)
        given(1:3) = expected;
    end
    if ~isequal(given(1:3), expected) || ndims(values) > 3 + manyFrames
        forms = {'[Nz, Nx, Ny] =', 'the size of x, z and MediumY,'};
        frames = {'', ', with frames along the fourth dimension'};
        error('TUI:size', '%s: %s is %s; expected %s %dx%dx%d%s. %s', caller, name, tui.internal.describe(values), ...
              forms{1 + voxels.isList}, expected(1), expected(2), expected(3), frames{1 + manyFrames}, ...
              mend(given, expected, manyFrames));
    end
    values = full(values);
    if voxels.listed
        values = reshape(values, [size(voxels.x), 1, given(4)]);
    elseif ~isempty(voxels.order)
        values = reshape(values, [], given(4));
        values = reshape(values(voxels.order(:), :), [size(voxels.order), given(4)]);
    end
end

function words = mend(given, expected, manyFrames)
    orders = sortrows(perms(1:3));
    fits = find(all(given(orders) == expected, 2), 1);
    words = 'Give the x, z and MediumY that it was made with.';
    if isequal(fits, 1) && manyFrames
        words = 'Pick or sum what Keep has kept.';
    elseif isequal(fits, 1)
        words = 'Pick one frame, as (:, :, :, k) does.';
    elseif ~isempty(fits)
        words = sprintf('Reorder it, as permute(values, [%s4]) does, or check which axis is which.', ...
                        sprintf('%d ', orders(fits, :)));
    elseif isequal([given(1:2), 1], expected)
        words = 'Give a MediumY for each slice. Frames of one slice are [Nz, Nx, 1, frames].';
    end
end
