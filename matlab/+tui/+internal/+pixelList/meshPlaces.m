function [places, slopes] = meshPlaces(mesh, indices)
    % MESHPLACES  The rows [x y z] at rows of fractional INDICES into a mesh, and their SLOPES along each index.

    [corners, weights, slopes] = tui.internal.pixelList.meshCell(mesh.shape, indices);
    around = reshape(mesh.points(corners, :), [], 8, 3);
    blend = @(shares) reshape(sum(shares .* around, 2), [], 3);
    [places, slopes] = deal(blend(weights), cellfun(@(shares) {blend(shares)}, slopes));
end
