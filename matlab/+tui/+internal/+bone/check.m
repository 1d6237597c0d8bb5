function [report, reason] = check(inputs, rf)
    % CHECK  The report of imager.check, for the INPUTS of an imager with a bone.
    %   REASON is '', or why it is not trusted.

    rf = tui.internal.bone.firstFrame(inputs, rf);
    if isfield(inputs, 'Surfaces') && isstruct(inputs.Surfaces)
        inputs.Surfaces = inputs.Surfaces(1);
    end
    scout = tui.internal.bone.scout(inputs, 0, 0, 'SurfaceSearch', 'first');
    [surfaces, trouble] = tui.internal.bone.look(scout, rf);
    Setup = scout.Setup;
    given = @(name, default) double(tui.internal.field(Setup, name, default));
    [skin, speeds] = deal(given('WaterSoundSpeed', []), given('BoneSoundSpeed', []));
    [x, y, z, thickness] = brainPixels(inputs, given, surfaces, rf);
    restore = tui.internal.quietly('TUI:unusedField', 'TUI:unknownField', 'TUI:noLens', 'TUI:spectrum', ...
                                   'TUI:surfaceNotFound', 'TUI:outsideRecord', 'TUI:lensMismatch'); %#ok<NASGU>
    own = [{'Perio_ZEnd', [], 'Endo_ZEnd', [], 'Refine', [], 'SurfaceSmoothing', [], 'Surfaces', surfaces}, ...
           {'Keep', 'receivers', 'OutputType', 'complex'}];
    inputs = tui.internal.setup.settings('imager.check', inputs, own);
    % Each rival medium looks at the same echoes, which it puts at another depth, and listens with the same receivers.
    [values, heard] = listen(inputs, x, y, z, rf, {});
    rival = @(shift, varargin) coherence(listen(inputs, x, y, z + shift, rf, varargin), heard);
    report = struct('Coherence', coherence(values, heard), ...
                    'Uncorrected', rival(thickness * (skin / speeds(1) - 1), 'NumberOfSurfaces', 0), 'Trusted', false);
    scaled = @(factor) rival(thickness * (factor - 1), 'BoneSoundSpeed', factor * speeds, ...
                             'Surfaces', thickened(surfaces, factor), ...
                             'BoneThickness', factor * given('BoneThickness', []));
    rivals = [scaled(0.8), scaled(1.25), rival(0, 'SurfaceSmoothing', 25 * skin / given('CenterFrequency', []))];
    chance = mean(1 ./ max(sum(heard, 2), 1));
    causes = {'A slower bone fits the brain''s echoes better. Call imager.calibrate.'
              'A faster bone fits the brain''s echoes better. Call imager.calibrate.'
              'Smoother faces fit the brain''s echoes better. Check Surfaces, or set SurfaceSmoothing or Refine.'};
    [best, winner] = max(rivals);
    if ~isempty(trouble)
        reason = trouble;
    elseif max([report.Coherence, report.Uncorrected, best]) <= 2 * chance
        reason = 'The brain''s echoes are too weak to tell. Fire more transmits, or record deeper.';
    elseif best > 1.05 * report.Coherence
        reason = causes{winner};
    elseif report.Coherence < 1.05 * report.Uncorrected
        reason = sprintf(['The brain''s echoes have a coherence of %.2f with it, and %.2f with no bone. Check the ', ...
                          'speeds and the surfaces.'], report.Coherence, report.Uncorrected);
    else
        reason = byArrivals(inputs, given, surfaces, rf);
    end
    report.Trusted = isempty(reason);
end

function reason = byArrivals(inputs, given, surfaces, rf)
    % Under the narrow beams of a matrix probe, speckle is as coherent through a bone that is a quarter too fast as
    % through the right one. The inner face's echo is not, so it has a say where it is clear.
    reason = '';
    if ~any(diff(given('ElementY', []))) || nnz(surfaces.Found) < 2
        return
    end
    scene = tui.internal.bone.recording(given, rf, inputs.ElementX, inputs.ElementZ, ...
                                        any(given({'LenseThickness', 'LenseThicknessIndex'}, 0) > 0));
    solid = tui.internal.bone.scout(inputs, 0, 0, 'NumberOfSurfaces', 1);
    fit = tui.internal.bone.moveout(scene, solid, surfaces, given('BoneSoundSpeed', []), 0.3);
    if size(scene.delays, 1) >= 3 && fit.quality >= 0.7 && fit.leverage > 0.002 && fit.spread <= 0.04 && ...
        ~fit.cramped && abs(log(fit.factor)) > 0.12
        words = {'slower', 'faster'};
        reason = sprintf('A %s bone fits the inner face''s echo better. Call imager.calibrate.', ...
                         words{1 + (fit.factor > 1)});
    end
end

function [x, y, z, thickness] = brainPixels(inputs, given, surfaces, rf)
    % Under the middle of the array, and past the scalp's reverberation if the record reaches that far.
    % In a plane, y is empty.
    [skin, frequency] = deal(given('WaterSoundSpeed', []), given('CenterFrequency', []));
    face = max(inputs.ElementZ(:));
    middle = @(at, count) double(min(at(:)) + max(at(:))) / 2 + ...
        linspace(-0.35, 0.35, count) * max(double(max(at(:)) - min(at(:))), 4 * skin / frequency);
    [x, y] = deal(middle(inputs.ElementX, 32), []);
    under = surfaces.X >= x(1) & surfaces.X <= x(end);
    if tui.internal.setup.isVolume(inputs)
        [x, y] = deal(middle(inputs.ElementX, 10), middle(given('ElementY', 0), 10));
    end
    if numel(tui.internal.field(surfaces, 'Y', [])) > 1
        under = under & surfaces.Y' >= y(1) & surfaces.Y' <= y(end);
    end
    faces = reshape(surfaces.Z, [], numel(surfaces.Found));
    depths = double(face) + zeros(1, size(faces, 2));
    for k = 1:numel(depths)
        known = faces(~isnan(faces(:, k)) & under(:), k);
        if isempty(known)
            known = faces(~isnan(faces(:, k)), k);
        end
        if ~isempty(known)
            depths(k:end) = median(known);
        elseif k == 2 && surfaces.Found(1)
            depths(2) = depths(1) + given('BoneThickness', 0);
        end
    end
    thickness = depths(end) - depths(1);
    % A matrix probe is too small to tell one speed from another far below the skull.
    rows = (4:35 - 16 * ~isempty(y)) * skin / frequency;
    last = min(given('StartTime', 0)) + given('NumberOfSamples', size(rf, 1)) / given('SamplingFrequency', []);
    quiet = depths(end) + depths(1) - double(face);
    z = max(depths(end), min(quiet, double(face) + last * skin / 2 - rows(end))) + rows;
end

function surfaces = thickened(surfaces, factor)
    % The faces that the same echoes give in a bone that is FACTOR times as fast.
    faces = reshape(surfaces.Z, [], numel(surfaces.Found));
    faces(:, end) = faces(:, 1) + factor * (faces(:, end) - faces(:, 1));
    surfaces.Z(:) = faces;
end

function [values, heard] = listen(inputs, x, y, z, rf, changes)
    % Each receiver's value at each pixel, as [pixels, receivers].
    imager = tui.internal.bone.scout(inputs, x, z, 'MediumY', y, 'Keep', 'receivers', 'OutputType', 'complex', ...
                                     changes{:});
    values = imager.reconstruct(rf);
    receivers = size(values, 3 + ~isempty(y));
    columns = imager.MediumX >= x(1) & imager.MediumX <= x(end);
    values = values(end - numel(z) + 1:end, columns, 1:max(numel(y), 1) * receivers);
    values = double(reshape(values, [], receivers));
    heard = values ~= 0;
end

function factor = coherence(values, heard)
    % The mean coherence factor, in which a pixel that is darker than most counts for less.
    values = values .* heard;
    energy = sum(abs(values).^2, 2);
    weights = 1 ./ max(energy, 2 * mean(energy) + realmin);
    factor = sum(weights .* abs(sum(values, 2)).^2) / max(sum(weights .* sum(heard, 2) .* energy), realmin);
end
