function figures = meshSpot(image, mesh, index, apex)
    % MESHSPOT  As VOLUMESPOT, for a mesh of voxels. The spline runs along the mesh's own three indices.

    ticks = arrayfun(@(count) {1:count}, mesh.shape([2, 3, 1]));
    figures = tui.internal.measurement.volumeSpot(image, ticks, index, []);
    if isnan(figures(1))
        return
    end
    [place, slopes] = tui.internal.pixelList.meshPlaces(mesh, figures([3, 1, 2]));
    directions = tui.internal.measurement.beamAxes(place, apex);
    indices = @(places) circshift(tui.internal.pixelList.meshIndices(mesh, places), -1, 2);
    read = @(places) tui.internal.measurement.betweenVoxels(image, ticks, indices(places));
    figures(1:3) = place;
    for k = 1:3
        way = directions(k, :);
        figures(3 + k) = tui.internal.measurement.widthAlong(read, place, way, 2 / norm(way / vertcat(slopes{:})), ...
                                                             figures(7));
    end
end
