function [speed, quality] = boneSpeed(Setup, RfData, ElementX, ElementZ)
    % BONESPEED  Measure the bone's sound speed from the head wave along its outer surface.
    %   [speed, quality] = TUI.BONESPEED(Setup, RfData, ElementX, ElementZ) takes the inputs of a type 2 call of
    %   TUI_Main with single-element transmits, and uses the first frame. Setup needs no BoneSoundSpeed. Its lens is
    %   that of LenseThickness. The outer surface is found as TUI_Main finds it, or taken from Setup.Surfaces.
    %   With a lens, the delay that Setup.LensCorrection names goes back into StartTime.
    %
    %   speed is in m/s, along the surface. quality runs from 0 to 1: how well the phases of the long offsets agree
    %   with that speed. When the result cannot be trusted, speed is NaN and TUI:boneSpeed warns with the reason.
    %
    %   The head wave must outrun the echoes from the skin, which takes an array about four times as wide as the bone
    %   is deep, and elements that fire near both of its ends. Under a scalp, or with a matrix probe, use the
    %   calibrate of TUI.IMAGER.
    %
    %   Example:
    %     d = tui.sample('skull_curved');
    %     Setup = struct('Fs', d.fs, 'Fc', d.fc, 'StartTime', d.t0, 'WaterSoundSpeed', d.c_skin, ...
    %                    'LenseThickness', d.lens_thickness, 'LenseSoundSpeed', d.c_lens);
    %     [speed, quality] = tui.boneSpeed(Setup, d.rf, d.element_x, d.element_z)
    %
    %   See also TUI.IMAGER, TUI_MAIN, TUI.FROMVERASONICS.

    if nargin < 4
        error('TUI:nrhs', 'tui.boneSpeed was given %d inputs; expected Setup, RfData, ElementX and ElementZ.', nargin);
    end
    if ~isstruct(Setup) || ~isscalar(Setup)
        error('TUI:class', 'tui.boneSpeed: Setup is a %s; expected one struct.', class(Setup));
    end
    given = reader(Setup);
    supplied = tui.internal.field(Setup, 'Surfaces', []);
    if tui.internal.setup.isVolume(struct('ElementY', given('ElementY', []))) || ...
        (isstruct(supplied) && ~isempty(tui.internal.field(supplied(1), 'Y', [])))
        error('TUI:value', ['tui.boneSpeed: Setup has the ElementY or the Surfaces of a volume; expected one row ', ...
                            'of elements, in its plane. Use imager.calibrate.']);
    elseif ~isempty(given('TransmitDelays', []))
        error('TUI:value', ['tui.boneSpeed: Setup.TransmitDelays is given; expected single-element transmits. ', ...
                            'Record one frame in which elements at both ends fire alone.']);
    end
    thickness = given('LenseThickness', []);
    if isempty(thickness) && given('LenseThicknessIndex', 0) > 0
        error('TUI:missingField', ...
              'tui.boneSpeed has no image rows for LenseThicknessIndex. Give Setup.LenseThickness.');
    end
    has = @(name) ~isempty(tui.internal.field(Setup, spellingsOf(Setup, name), []));
    if has('Perio_ZEnd') && ~has('OuterDepthRange') && ~has('Surfaces')
        warning('TUI:unusedField', ...
                'tui.boneSpeed has no image rows for Perio_ZEnd, and ignores it. Give Setup.OuterDepthRange.');
    end

    RfData = tui.internal.onHost(RfData);
    surface = outerSurface(Setup, supplied, RfData, ElementX, ElementZ);
    [speed, quality] = deal(NaN, 0);
    reason = 'the outer surface was not found. Check Setup.OuterDepthRange';
    if surface.Found
        skin = tui.Imager(struct('ElementX', ElementX, 'ElementZ', ElementZ), 0, 0, ...
                          'Fc', given('CenterFrequency', []), 'WaterSoundSpeed', given('WaterSoundSpeed', []), ...
                          'LenseThickness', max([thickness, 0]), 'LenseSoundSpeed', given('LenseSoundSpeed', []));
        scene = tui.internal.bone.recording(given, RfData, ElementX, ElementZ, any(thickness(:) > 0));
        [speed, quality, reason] = tui.internal.bone.headWave(scene, skin, surface);
    end
    if isnan(speed)
        warning('TUI:boneSpeed', ['The bone''s speed is unknown, because %s. A wrong WaterSoundSpeed, the ', ...
                                  'skin''s, can cause this too. imager.calibrate needs no head wave.'], reason);
    end
end

function given = reader(Setup)
    % given(name, default) is a field of Setup in any of its spellings, as doubles.
    given = @(name, default) double(tui.internal.field(Setup, spellingsOf(Setup, name), default));
end

function spellings = spellingsOf(Setup, name)
    spellings = fieldnames(Setup);
    spellings = spellings(strcmp(cellfun(@tui.internal.inputName, spellings, 'UniformOutput', false), name));
end

function surface = outerSurface(Setup, supplied, RfData, ElementX, ElementZ)
    % TUI_Main checks every input on the way. It runs in a session of its own, and images one pixel.
    id = tui.internal.setup.newSession();
    if isstruct(supplied) && isfield(supplied, 'Z')
        supplied = tui.internal.bone.outerFace(supplied(1));
    end
    own = {'ProcessingType', 2; 'NumberOfSurfaces', 1; 'BoneSoundSpeed', 3000; 'OutputType', 'single'; 'SessionId', id
           'Surfaces', supplied; 'Nx', []; 'Nz', []; 'Perio_ZEnd', []; 'Endo_ZEnd', []; 'Keep', []
           'Refine', []; 'MediumY', []; 'OutputDevice', []};
    names = fieldnames(Setup);
    Setup = rmfield(Setup, names(ismember(lower(names), lower(own(:, 1)))));
    for k = 1:size(own, 1)
        Setup.(own{k, 1}) = own{k, 2};
    end
    restore = tui.internal.quietly('TUI:surfaceNotFound', 'TUI:doubtfulSurface', 'TUI:unusedField', ...
                                   'TUI:outsideRecord'); %#ok<NASGU>
    release = onCleanup(@() TUI_Main('release', id));
    [~, ~, info] = TUI_Main(1, Setup, 0, 0, [], RfData, [], [], ElementX, ElementZ);
    surface = info.Surfaces(1);
end
