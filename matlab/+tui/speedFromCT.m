function speed = speedFromCT(hounsfield, varargin)
    % SPEEDFROMCT  The speed of sound in a head, from its CT.
    %   speed = TUI.SPEEDFROMCT(hounsfield) returns m/s, as doubles of the same size, for the Speed of
    %   Setup.SoundSpeedMap. hounsfield is a slice or a volume in Hounsfield units (HU), of any real class. In bone the
    %   speed lies on a straight line, from TissueSoundSpeed at 0 HU to BoneSoundSpeed at BoneHounsfield, and stays
    %   there for all that is denser.
    %
    %   speed = TUI.SPEEDFROMCT(hounsfield, Name, Value, ...) takes
    %
    %     'TissueSoundSpeed'   m/s   Default 1540.
    %     'BoneSoundSpeed'     m/s   That of the densest bone. Default 3100.
    %     'BoneHounsfield'     HU    Where it is reached. Default 2000.
    %     'Threshold'          HU    All below it is soft tissue. Default 300. With 0 the speed has no step.
    %     'Intercept'          HU    Added to the values first: DICOM's RescaleIntercept, often -1024. 0 takes them
    %                                as they are.
    %
    %   Without 'Intercept', values whose soft tissue or bone lies at the wrong level are refused, whatever their class:
    %   a scanner's stored values, or a picture of 0 to 1, 255, 4095 or 65535. Where they may be a picture or a very
    %   faint bone, TUI:assumed warns. The check can miss a picture on another scale, such as 0 to 100 or 0 to 1023.
    %
    %   Air, NaN and the scanner's padding (under -1100 or over 32000) get TissueSoundSpeed, because the gel and the
    %   probe will be where the CT saw air. So does the air in a sinus, which in truth lets no sound through. There is
    %   no lens in the result.
    %
    %   The line is that of Marsac et al., Int. J. Hyperthermia 33, 635 (2017), read at second hand: its form and the
    %   figures for bone are those of tussim_skull_3D.m in S. N. Yaakub's BRIC TUS Simulation Tools, which are for
    %   500 kHz. The manual of PRESTUS gives the same model with 3360 m/s for bone. HU depend on the scanner's voltage
    %   and filter too, so measure the bone's speed where you can.
    %
    %   Example:
    %     [x, z] = deal((-20:0.5:20) * 1e-3, (0:0.5:40) * 1e-3);
    %     hounsfield = int16(40 + 1600 * (abs(z' - 8e-3 - 6 * x.^2) < 2e-3));
    %     map = struct('X', x, 'Z', z, 'Speed', tui.speedFromCT(hounsfield));
    %     max(map.Speed(:))
    %
    %   See also TUI.BONESPEED, TUI.IMAGER.

    if nargin < 1
        error('TUI:nrhs', 'tui.speedFromCT was given no input; expected a CT in Hounsfield units.');
    elseif issparse(hounsfield)
        hounsfield = full(hounsfield);
    end
    options = tui.internal.unset({'TissueSoundSpeed', 'BoneSoundSpeed', 'BoneHounsfield', 'Threshold', 'Intercept'});
    options = tui.internal.options('tui.speedFromCT', options, varargin);
    speed = tui.internal.core('tui.speedFromCT', 'speedFromCT', {'hounsfield', hounsfield}, options);
end
