function s = layered(elements, varargin)
    % LAYERED  As SUPPORT.SCENE, in type 2: a lens, and a curved, tilted and wavy plate that is supplied.

    x = (-20:0.25:20)' * 1e-3;
    outer = 4e-3 + 0.1 * x + x.^2 / 0.16;
    surfaces = struct('X', x, 'Z', [outer, outer + 3e-3 + 0.15e-3 * sin(2 * pi * x / 11e-3)]);
    s = support.scene(elements, 'ProcessingType', 2, 'WaterSoundSpeed', 1560, 'LenseSoundSpeed', 970, ...
                      'LenseThickness', 1.3e-3, 'BoneSoundSpeed', 3200, 'BrainSoundSpeed', 1540, ...
                      'Surfaces', surfaces, varargin{:});
end
