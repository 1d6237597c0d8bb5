function found = localize(frames, x, z, varargin)
    % LOCALIZE  Find isolated microbubbles in filtered frames, to a small share of a pixel.
    %   found = TUI.LOCALIZE(frames, x, z) takes complex frames or their envelopes, [Nz, Nx, frames], as OutputType
    %   'filtered' gives them. x and z are their axes, or the matrices of a sector, in metres. Pixels of half a
    %   wavelength are fine enough. found has a row for each bubble, in the order of the frames:
    %
    %     Position    m    [x z].
    %     Frame            From 1.
    %     Amplitude        Its peak, in the units of frames.
    %     Width       m    At -6 dB, along the image's rows and its columns. Bubbles that overlap are wide.
    %
    %   It reads the noise at each place from the frames, and leaves out what could be a stronger bubble's side lobe.
    %   The frames may come from any Beamformer, and may be squared or rounded, or have their noise zeroed or clipped.
    %
    %   found = TUI.LOCALIZE(frames, x, z, Name, Value, ...) takes
    %
    %     'Threshold'   dB    How far over the noise's rms a bubble must be. The default is what the frames' own noise
    %                         passes at about one pixel in a million, or one voxel in 100 million. After 'das' that is
    %                         11.4, or 12.6 in a volume, and after the other beamformers it is more. Where noise was
    %                         zeroed or clipped, its rms counts as 11.4 (or 12.6) dB under that default. If no noise
    %                         is left, the default lies just over the least value that was kept, and 0 takes every peak.
    %     'MediumY'     m     The third axis of volumes, [Nz, Nx, Ny, frames]; also spelt 'Y'. Or x, z and MediumY are
    %                         three arrays of a frame's size, which form a grid or a mesh. Position is then [x y z],
    %                         and Width is along x, y and z. A single slice is searched as a plane: its bubbles are
    %                         put in it, and their Width across it is NaN. A bubble whose brightest voxel is on the
    %                         boundary of the volume is left out.
    %
    %   Example:
    %     x = (-10:10) * 0.3e-3;  z = (60:80) * 0.3e-3;
    %     frame = exp(-((x - 0.1e-3) / 0.6e-3).^2 - ((z' - 21.2e-3) / 0.3e-3).^2) + 0.01 * abs(randn(21));
    %     found = tui.localize(frame, x, z);
    %
    %   See also TUI.TRACK, TUI.VESSELMAP, TUI.IMAGER.

    if nargin < 3
        error('TUI:nrhs', 'tui.localize was given %d inputs; expected frames, x, z and name-value pairs.', nargin);
    end
    options = tui.internal.optionsWithY('tui.localize', {'Threshold'}, varargin);
    found = tui.internal.inParts('tui.localize', 'localize', 'frames', frames, {'x', x, 'z', z}, options);
end
