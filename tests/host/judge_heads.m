function judge_heads(folder)
    % JUDGE_HEADS  Count the misses and false alarms over a folder of simulated heads in the form of temple_a.mat.
    %   It needs matlab and matlab/tests on the path. Each head is imaged from its own transmits and from 11 plane waves
    %   summed from them, with its true speeds. A miss is a wire over 0.5 mm out with no warning, and a false alarm is a
    %   warning for an image that is better. The first of those sequences is also calibrated, checked and refined.

    counts = zeros(2, 4);
    for file = reshape(dir(folder), 1, [])
        if isempty(regexp(file.name, '\.mat$', 'once'))
            continue
        end
        data = load(fullfile(folder, file.name));
        fprintf('%s\n', file.name);
        for waves = {{}, {-15:3:15}}
            [s, truth] = scene(data, waves{1}{:});
            [wires, info, id] = support.wires(s, truth);
            [kind, warns, isGood] = deal(2 - isSolid(data), ~isempty(id), wires.Error <= 0.5e-3);
            counts(kind, :) = counts(kind, :) + [1, ~warns && ~isGood, isGood, isGood && warns];
            fprintf('  %2d transmits: wire %.2f mm. %s\n', size(s.RfData, 3), 1e3 * wires.Error, info.Surfaces.Doubt);
        end
        if isfield(data.truth, 'outer_z')
            [s, truth] = scene(data);
            measure(s, truth);
        end
    end
    fprintf('Solid bone, then porous:\n');
    fprintf('  %d images, of which %d are misses; %d good ones, of which %d are false alarms\n', counts');
end

function [s, data] = scene(data, varargin)
    % Under a real scalp, the first wire is lost in the reverberation.
    wires = data.truth.wires(2:end, :);
    [s, data] = support.lifelike([], data, varargin{:});
    data.truth.wires = wires;
    depths = data.truth.wires(:, 2);
    s.MediumZ = min(depths) - 3e-3:0.1e-3:max(depths) + 2.5e-3;
end

function solid = isSolid(data)
    solid = isfield(data.truth, 'outer_z');
    if solid
        t = data.truth;
        depth = @(z) interp1(t.surface_x, z, t.map_x(:)');
        inside = t.map_z(:) > depth(t.outer_z) + 0.3e-3 & t.map_z(:) < depth(t.inner_z) - 0.3e-3;
        solid = mean(t.map_bone(inside)) > 0.999;
    end
end

function measure(s, data)
    imager = support.imager(s);
    [~, ~, checked] = support.warned(@() imager.check(s.RfData));
    [plain, found] = deal(support.wires(support.with(s, 'NumberOfSurfaces', 0), data), support.wires(s, data));
    refined = support.wires(support.with(s, 'Refine', true), data);
    fprintf('  trusted %d; gain %.1f dB; refined %.1f dB, wire %.2f mm\n', checked.Trusted, found.Peak - plain.Peak, ...
            refined.Peak - plain.Peak, 1e3 * refined.Error);
    for anisotropy = {[], data.c_bone_along / data.c_bone}
        [id, message, report] = support.warned(@() imager.calibrate(s.RfData, 'Anisotropy', anisotropy{1}));
        if ~isempty(id)
            fprintf('  %s\n', message);
            return
        end
        wires = support.wires(support.with(s, 'BoneSoundSpeed', report.BoneSoundSpeed), data);
        fprintf('  calibrated %s for [%d %d] m/s: %.1f dB, depth %.2f of %.2f mm\n', mat2str(report.BoneSoundSpeed), ...
                data.c_bone, data.c_bone_along, wires.Peak - found.Peak, 1e3 * [wires.Depth, report.DepthUncertainty]);
    end
end
