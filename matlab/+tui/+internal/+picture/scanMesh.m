function view = scanMesh(voxels)
    % SCANMESH  How to get from a mesh of voxels to the grid over it, for CONVERT. The fields are those of SCAN.

    [z, x, y] = ndgrid(voxels.z, voxels.x, voxels.y);
    indices = tui.internal.pixelList.meshIndices(voxels.mesh, [x(:), y(:), z(:)]);
    view = struct('given', voxels.mesh, 'covered', reshape(indices(:, 1) > 0, size(z)));
    [view.corners, view.weights] = tui.internal.pixelList.meshCell(voxels.mesh.shape, indices(view.covered(:), :));
end
