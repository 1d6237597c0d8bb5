function [across, down, names] = planeAxes(voxels, along)
    % PLANEAXES  The axes that run across and down the picture, and their two letters, when ALONG is 1, 2 or 3 for
    %   x, y or z. Along z, y runs down, so the plane is seen as from the probe.

    names = 'xyz';
    names(along) = [];
    [across, down] = deal(voxels.(names(1)), voxels.(names(2)));
end
