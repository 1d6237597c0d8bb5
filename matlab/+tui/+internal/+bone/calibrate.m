function [report, reason] = calibrate(inputs, rf, anisotropy)
    % CALIBRATE  The report of imager.calibrate, for the INPUTS of a type 2 imager. ANISOTROPY is along / across, or [].
    %   REASON is '', or why the report has no speed.

    report = struct('BoneSoundSpeed', NaN, 'Quality', 0, 'Method', 'none', 'DepthUncertainty', Inf);
    rf = tui.internal.bone.firstFrame(inputs, rf);
    if ~tui.internal.setup.isVolume(setfield(inputs, 'MediumY', [])) %#ok<SFLD>
        % One row of elements measures in its own plane, wherever its pixels are.
        inputs = tui.internal.setup.settings('imager.calibrate', inputs, {'MediumY', []});
    end
    % The search finds the faces at any speed near that of bone.
    speeds = 3300 ./ [anisotropy, 1];
    scout = tui.internal.bone.scout(inputs, 0, 0, 'BoneSoundSpeed', speeds, 'Surfaces', [], 'Refine', [], ...
                                    'SurfaceSearch', 'first');
    [surfaces, trouble] = tui.internal.bone.look(scout, rf);
    if ~surfaces.Found(1)
        reason = trouble;
        return
    end
    Setup = scout.Setup;
    given = @(name, default) double(tui.internal.field(Setup, name, default));
    hasLens = isfield(inputs, 'LensIndex') || any(given({'LenseThickness', 'LenseThicknessIndex'}, 0) > 0);
    scene = tui.internal.bone.recording(given, rf, inputs.ElementX, inputs.ElementZ, hasLens);
    restore = tui.internal.quietly('TUI:unusedField', 'TUI:unknownField', 'TUI:noLens', 'TUI:lensMismatch'); %#ok<NASGU>

    [along, alongQuality, reason] = deal(NaN, 0, 'a head wave takes single-element transmits');
    if ~isempty(scene.y)
        reason = 'a head wave takes one long row of elements, and not a matrix';
    elseif ~isempty(scene.firing)
        skin = tui.internal.bone.scout(inputs, 0, 0, 'NumberOfSurfaces', 0, 'Surfaces', []);
        [along, alongQuality, reason] = tui.internal.bone.headWave(scene, skin, surfaces);
    end
    if numel(surfaces.Found) == 1
        reason = sprintf('A bone with one surface is measured by its head wave, but %s.', reason);
    else
        [fit, speeds, surfaces, reason] = byMoveout(scene, inputs, scout, rf, speeds, surfaces, trouble);
        report.Quality = max(fit.quality, 0);
    end

    if isempty(reason)
        [report.Method, thickness] = deal('moveout', typicalThickness(surfaces));
        reason = contradiction(inputs, speeds, surfaces, along);
        if ~isnan(along)
            report.Method = 'moveout and head wave';
        end
        % At a ratio of 1.22, about the most that skull has, the one speed that focuses is 15% over that across.
        share = 0.03 + 0.12 * isempty(anisotropy) + 2 * fit.spread;
        % A scalp's fat and muscle put its mean speed about 2% from any one figure.
        outer = median(surfaces.Z(1:end / 2));
        uncertainty = share * thickness + 0.02 * (outer - max(scene.z) - given('LenseThickness', 0));
    elseif ~isnan(along) && (numel(surfaces.Found) == 1 || surfaces.Found(2) && isempty(surfaces.Doubt))
        [report.Method, report.Quality, speeds, reason] = deal('head wave', alongQuality, along ./ [anisotropy, 1], '');
        uncertainty = Inf;
    end
    if isempty(reason)
        [report.BoneSoundSpeed, report.DepthUncertainty] = deal(round(speeds), uncertainty);
    else
        report.Method = 'none';
    end
end

function [fit, speeds, surfaces, reason] = byMoveout(scene, inputs, scout, rf, speeds, surfaces, reason)
    % The faces depend a little on the speed, so they are found again after a wide search, for a narrow one.
    solid = tui.internal.bone.scout(inputs, 0, 0, 'NumberOfSurfaces', 1, 'Refine', [], 'SurfaceSmoothing', []);
    fit = struct('quality', 0);
    for reach = [0.5, 0.15]
        if ~all(surfaces.Found)
            return
        end
        fit = tui.internal.bone.moveout(scene, solid, surfaces, speeds, reach);
        if isnan(fit.factor)
            break
        end
        speeds = speeds * fit.factor;
        scout.set('BoneSoundSpeed', speeds);
        [surfaces, reason] = tui.internal.bone.look(scout, rf);
    end
    if ~isempty(reason)
        return
    elseif fit.cramped
        reason = 'The probe is too small for a bone at this depth. Use a wider one, or a higher frequency.';
    elseif isnan(fit.factor) || (fit.quality > 0.7 && ~(fit.leverage > 0.002)) || size(scene.delays, 1) < 3
        reason = ['The inner face is not seen from enough angles. Fire single elements, or plane waves over +-10 ', ...
                  'degrees or more.'];
    elseif fit.quality < 0.7
        reason = sprintf(['The inner face''s echo fits no one speed (quality %.2f), as in porous or rough bone. ', ...
                          'Try another window.'], fit.quality);
    elseif fit.spread > 0.04 || abs(log(fit.factor)) > 0.1
        reason = sprintf(['The stretches of the bone disagree about its speed, by %.0f%%. Try flatter bone, and ', ...
                          'check WaterSoundSpeed and the lens.'], 100 * max(2 * fit.spread, abs(log(fit.factor))));
    end
end

function thickness = typicalThickness(surfaces)
    [depths, measured] = deal(reshape(surfaces.Z, [], 2), reshape(surfaces.Measured, [], 2));
    thickness = median(diff(depths(measured(:, 2), :), 1, 2));
end

function reason = contradiction(inputs, speeds, surfaces, along)
    % What else is known of the bone, and does not fit the moveout's speeds.
    reason = '';
    if along < 0.92 * speeds(end) || along > 1.15 * speeds(end)
        reason = sprintf(['The inner face''s echo gives %.0f m/s, and the head wave %.0f. Check ', ...
                          'WaterSoundSpeed, the lens and StartTime.'], speeds(end), along);
    elseif isfield(inputs, 'Surfaces')
        faces = tui.internal.faceGrid('imager.calibrate', inputs.Surfaces(1));
        thicknesses = reshape(faces.Z(:, :, end) - faces.Z(:, :, 1), [], 1);
        supplied = median([thicknesses(~isnan(thicknesses)); NaN(all(isnan(thicknesses)))]);
        if abs(supplied - typicalThickness(surfaces)) > 0.3e-3
            reason = sprintf(['The imager''s Surfaces are %.1f mm apart, but at %.0f m/s the echoes are %.1f. ', ...
                              'Remove them, or if they are true, change ''Anisotropy'' until the two agree.'], ...
                             1e3 * supplied, speeds(1), 1e3 * typicalThickness(surfaces));
        end
    end
end
