function [X, Z] = sector(radii, angles, apex)
    % SECTOR  The pixels of a sector, as a list.
    %   [X, Z] = TUI.SECTOR(radii, angles, apex) returns each pixel's place in metres, as two matrices with the radii
    %   down the rows and the angles along the columns. They stand for the vectors x and z, and an image on them has
    %   their size.
    %
    %     radii    m     The distances from the apex.
    %     angles   rad   From the z axis, and positive towards +x.
    %     apex     m     [x z]. Default [0 0]. z points into the body, so an apex behind the array has z < 0.
    %
    %   Example:
    %     [X, Z] = tui.sector((10:0.2:60) * 1e-3, (-40:0.5:40) * pi / 180, [0 -5e-3]);
    %     image = exp(-(hypot(X - 0.02, Z - 0.04) / 1e-3).^2);
    %     m = tui.measure(image, X, Z, 'Points', [0.02 0.04], 'Apex', [0 -5e-3])
    %
    %   See also TUI.SHOW, TUI.MEASURE, TUI.DIVERGINGWAVES.

    if nargin < 2
        error('TUI:nrhs', 'tui.sector was given %d inputs; expected radii, angles and, if wanted, an apex.', nargin);
    elseif nargin < 3
        apex = [];
    end
    pixels = tui.internal.core('tui.sector', 'sector', {'radii', radii, 'angles', angles, 'apex', apex});
    [X, Z] = deal(pixels.X, pixels.Z);
end
