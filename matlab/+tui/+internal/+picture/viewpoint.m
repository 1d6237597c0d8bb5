function through = viewpoint(caller, options, voxels, usual)
    % VIEWPOINT  Check View and Through. Returns the indices along x, y and z of the voxel that the slices pass
    %   through, or 'brightest', or [] for a projection. USUAL is the View when neither is given.

    if ~isempty(options.Through)
        usual = 'slices';
    end
    kind = tui.internal.choice([caller, ': View'], tui.internal.field(options, 'View', usual), ...
                               {'slices', 'slice', 'projection'});
    through = tui.internal.field(options, 'Through', 'middle');
    ticks = {voxels.x, voxels.y, voxels.z};
    if strcmp(kind, 'projection')
        if ~isempty(options.Through)
            error('TUI:value', '%s: Through places slices, but View is ''projection''. Leave one of them out.', caller);
        end
        through = [];
        return
    elseif ~tui.internal.isText(through)
        point = tui.internal.numbers(caller, 'Through', through, 'position', 3);
    elseif strcmp(tui.internal.choice([caller, ': Through'], through, {'middle', 'brightest'}), 'middle')
        point = cellfun(@(axis) (min(axis(:)) + max(axis(:))) / 2, ticks);
    else
        through = 'brightest';
        return
    end
    [through, names] = deal(zeros(1, 3), 'xyz');
    for k = 1:3
        axis = unique(ticks{k}(:));
        % The first of two that are as near, whatever the rounding.
        distances = abs(axis - point(k));
        through(k) = find(distances <= min(distances) + 1e-9, 1);
        if min(distances) > max([diff(axis) / 2; 0]) + 1e-8
            error('TUI:value', ['%s: Through has %s = %g; expected %g to %g, within the volume. ', ...
                                'A point is [x y z].'], caller, names(k), point(k), axis(1), axis(end));
        end
    end
end
