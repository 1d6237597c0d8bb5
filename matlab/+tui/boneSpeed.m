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
    [speed, quality] = TUI_Main('boneSpeed', RfData, Setup, 'ElementX', ElementX, 'ElementZ', ElementZ);
end
