function [X, Y, Z] = pyramid(radii, tilts, turns)
    % PYRAMID  A mesh of voxels, [radii, tilts, turns], on beams from the origin. Radii are in mm, angles in degrees.

    [radius, tilt, turn] = ndgrid(1e-3 * radii, tilts, turns);
    [X, Y, Z] = deal(radius .* sind(tilt) .* cosd(turn), radius .* sind(turn), radius .* cosd(tilt) .* cosd(turn));
end
