function [x, y, z] = placesOf(voxels)
    % PLACESOF  Each voxel's place in a grid or a mesh, as three arrays that expand to the volume's size.

    [x, y, z] = deal(voxels.x, reshape(voxels.y, 1, 1, []), voxels.z');
    if ~isempty(voxels.mesh)
        along = @(k) reshape(voxels.mesh.points(:, k), voxels.mesh.shape);
        [x, y, z] = deal(along(1), along(2), along(3));
    end
end
