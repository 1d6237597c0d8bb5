function faces = faceGrid(caller, surfaces)
    % FACEGRID  Check one frame's Surfaces of a volume. Returns columns X and Y, and Z as [X, Y, surfaces].
    %   Surfaces with no Y do not change along y, and are returned at y = 0 alone.

    if ~isstruct(surfaces) || ~isscalar(surfaces) || isempty(tui.internal.field(surfaces, 'Y', []))
        [x, depths] = tui.internal.picture.surfaceLines(caller, surfaces);
        faces = struct('X', x, 'Y', 0, 'Z', permute(depths, [1, 3, 2]));
        return
    end
    given = @(name) tui.internal.field(surfaces, name, []);
    x = tui.internal.numbers(caller, 'Surfaces.X', given('X'), 'position', Inf)';
    y = tui.internal.numbers(caller, 'Surfaces.Y', given('Y'), 'position', Inf)';
    depths = given('Z');
    if ~isnumeric(depths) || ndims(depths) > 3 || size(depths, 3) > 2 || ...
        ~isequal([size(depths, 1), size(depths, 2)], [numel(x), numel(y)])
        error('TUI:size', ['%s: Surfaces.Z is %s; expected %d rows for X, %d columns for Y, and a page for each ', ...
                           'surface. Make its grid with ndgrid.'], ...
              caller, tui.internal.describe(depths), numel(x), numel(y));
    end
    tui.internal.numbers(caller, 'Surfaces.Z', [0; reshape(depths(~isnan(depths)), [], 1)], 'position', Inf);
    faces = struct('X', x, 'Y', y, 'Z', double(depths));
end
