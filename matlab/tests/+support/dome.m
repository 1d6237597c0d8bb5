function s = dome(s, ripple, varargin)
    % DOME  A volume's scene in type 2, under given faces that tilt and curve both ways. The inner one has a RIPPLE.

    s.Faces = {@(x, y) 3.6e-3 + 0.06 * x - 0.1 * y + 7 * x.^2 + 10 * y.^2 + 4 * x .* y, ...
               @(x, y) 6.7e-3 - 0.04 * x - 0.05 * y + 9 * x.^2 + 6 * y.^2 + ripple * sin(800 * x + 1) .* cos(700 * y)};
    [x, y] = ndgrid((-10:0.4:10) * 1e-3, (-9:0.45:9) * 1e-3);
    surfaces = struct('X', x(:, 1), 'Y', y(1, :), 'Z', cat(3, s.Faces{1}(x, y), s.Faces{2}(x, y)));
    s = support.with(s, 'ProcessingType', 2, 'BoneSoundSpeed', 3100, 'BrainSoundSpeed', 1570, 'Surfaces', surfaces, ...
                     varargin{:});
end
