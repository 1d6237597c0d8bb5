function [hear, mirrors, wavelength] = volumePhantom(imager, x, z, y, options)
    % VOLUMEPHANTOM  The medium of TUI.SIMULATE in a volume, for a checked imager whose elements are at x, z and y.
    %   [times, gains] = hear(points) gives the one-way paths from the elements to rows [x y z], [points, elements].
    %   WAVELENGTH is the shortest in soft tissue. Each of MIRRORS is a face of the bone on a grid, and has
    %
    %     shape, strength   The grid's size, and the share of a wave that the face sends back.
    %     times, gains      [points, elements]. The echo between two elements has the product of their gains.
    %     middle            The point [x y z] under the middle of the array.

    Setup = imager.Setup;
    given = @(name, default) double(tui.internal.field(Setup, name, default));
    water = given('WaterSoundSpeed', []);
    wavelength = min(water, given('BrainSoundSpeed', water)) / given('CenterFrequency', []);
    % The weight of a Hann window over all that is in front of an element is the squared cosine of the ray's angle.
    through = @(varargin) tui.Imager(imager.Inputs, 0, 0, 'AcceptanceAngle', pi / 2, 'Window', 'hann', varargin{:});
    scene = struct('x', x, 'y', y, 'z', z, 'wavelength', wavelength, 'faces', [], 'loss', options.BoneAttenuation, ...
                   'imager', through());
    mirrors = struct('shape', {}, 'strength', {}, 'times', {}, 'gains', {}, 'middle', {});
    if isfield(Setup, 'Surfaces')
        scene.faces = tui.internal.faceGrid('tui.simulate', Setup.Surfaces);
        speeds = given('BoneSoundSpeed', []);
        scene.contrast = speeds(end) / water;
        % A face echoes through the layers above it alone.
        above = {{'NumberOfSurfaces', 0, 'Surfaces', []}
                 {'NumberOfSurfaces', 1, 'Surfaces', tui.internal.simulation.outerFace(Setup.Surfaces)}};
        for k = find(options.SkullEcho(1:size(scene.faces.Z, 3)))
            mirrors(end + 1) = mirror(setfield(scene, 'imager', through(above{k}{:})), k, ...
                                      options.SkullEcho(k)); %#ok<AGROW,SFLD>
        end
    end
    hear = @(points) paths(points(:, 1:3), scene);
end

function face = mirror(scene, k, strength)
    % The faces reflect over a little more than the array, and fade out so that their rims send no echo.
    [x, fadeX] = span(scene.x, scene.wavelength);
    [y, fadeY] = span(scene.y, scene.wavelength);
    if numel(x) * numel(y) * numel(scene.x) > 2^26
        error('TUI:tooLarge', ['tui.simulate: the skull''s echo is too large, at %d by %d wavelengths for %d ', ...
                               'elements. Use a smaller probe, or ''SkullEcho'', [0 0].'], ...
              numel(x), numel(y), numel(scene.x));
    end
    [siteX, siteY] = ndgrid(x, y);
    depths = tui.internal.faceDepths(scene.faces, [siteX(:), siteY(:)]);
    points = [siteX(:), siteY(:), depths(:, k)];
    [times, gains, distances] = paths(points, scene);
    % An echo spreads over its whole path, and not anew from the face. Rays part faster in the bone.
    spread = max(distances + (depths(:, k) - depths(:, 1)) * (scene.contrast - 1), scene.wavelength);
    gains = gains .* distances .* sqrt(reshape(fadeX * fadeY', [], 1) ./ (2 * scene.wavelength * spread));
    face = struct('shape', size(siteX), 'strength', strength, 'times', times, 'gains', gains, ...
                  'middle', points(ceil(end / 2), :));
end

function [along, fade] = span(elements, wavelength)
    half = ceil((max(elements) - min(elements)) / 2 / wavelength) + 10;
    along = (min(elements) + max(elements)) / 2 + (-half:half)' * wavelength;
    fade = sin(pi / 2 * min(1, max(0, half - 2 - abs(-half:half)') / 4)).^2;
end

function [times, gains, distances] = paths(points, scene)
    % The settings have had their say when they were checked.
    restore = tui.internal.quietly('TUI:unusedField', 'TUI:unknownField', 'TUI:noLens'); %#ok<NASGU>
    [times, gains] = scene.imager.travelTimes(points);
    distances = max(tui.internal.setup.distances(points, scene.x, scene.z, scene.y), scene.wavelength);
    gains = gains * scene.wavelength ./ distances;
    if ~isempty(scene.faces) && scene.loss > 0
        depths = tui.internal.faceDepths(scene.faces, points(:, 1:2));
        bottom = min([points(:, 3), depths(:, 2:end)], [], 2);
        gains = gains .* 10.^(-scene.loss / 20 * max(0, bottom - depths(:, 1)));
    end
end
