function rows = faceLines(depths, voxels, along, through)
    % FACELINES  The surfaces in one plane of a volume, as rows [across down] with NaN between the lines.
    %   DEPTHS is [Nx, Ny, surfaces], and ALONG and THROUGH are as for FLATTEN. A slice has the lines where they cut
    %   it. A projection from the side has each one's least and greatest depth, and that along z has no outline.

    rows = zeros(0, 2);
    if isempty(depths)
        return
    elseif along < 3
        depths = permute(depths, [3 - along, 3, along]);
        if isempty(through)
            depths = [min(depths, [], 3), max(depths, [], 3)];
        else
            depths = depths(:, :, through(along));
        end
        rows = tui.internal.picture.joined(tui.internal.picture.planeAxes(voxels, along), depths);
    elseif ~isempty(through) && ~isscalar(voxels.x)
        for k = 1:size(depths, 3)
            rows = [rows; cutAt(voxels, depths(:, :, k)', voxels.z(through(3)))]; %#ok<AGROW>
        end
    end
end

function rows = cutAt(voxels, depths, level)
    rows = zeros(0, 2);
    if any(depths(:) < level) && any(depths(:) > level)
        rows = contourc(voxels.x, voxels.y, depths, [level, level])';
        % Each line has a heading, with its level and its length.
        [heads, next] = deal(false(size(rows, 1), 1), 1);
        while next <= size(rows, 1)
            [heads(next), next] = deal(true, next + rows(next, 2) + 1);
        end
        heads = heads | any(isnan(rows), 2);
        % Rounding must not put an end outside the picture.
        rows = min(max(rows, [voxels.x(1), voxels.y(1)]), [voxels.x(end), voxels.y(end)]);
        rows(heads, :) = NaN;
    end
end
