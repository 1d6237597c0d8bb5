function along = planesOf(voxels)
    % PLANESOF  The axes that a volume is looked along, as 1, 2 or 3 for x, y or z. One that is a slice has only one.

    along = [2, 1, 3];
    lone = [isscalar(voxels.y), isscalar(voxels.x), isscalar(voxels.z)];
    if any(lone)
        along = along(find(lone, 1));
    end
end
