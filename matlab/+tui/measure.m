function result = measure(image, x, z, varargin)
    % MEASURE  The place and width of points, and the contrast of a region, in an image.
    %   m = TUI.MEASURE(image, x, z, Name, Value, ...) takes one envelope or complex image, [Nz, Nx], and its pixels in
    %   metres. x runs along the array, and z into the body. They may also be a list of pixels, such as TUI.SECTOR
    %   gives: two matrices or vectors of the image's size, in any order. Give 'Points', 'Inside' or both:
    %
    %     'Points'    m    A row [x z] near each point target.
    %     'Radius'    m    How far from there its peak is looked for. Default 2e-3.
    %     'Apex'      m    [x z] from which the beams run, for widths across and along them.
    %     'Inside'    m    A region: the circle [x z radius], or a logical mask of the image's size.
    %     'Outside'   m    Its background, in the same form; pixels of 'Inside' are left out of it. Default, for a
    %                      circle: the ring of the same area that starts at 1.2 radii.
    %
    %   For points, m has a row for each:
    %
    %     Position    m    [x z] of the peak, between the pixels.
    %     Width       m    At -6 dB: [along x, along z], or with 'Apex' [across, along] the beam. NaN where the image
    %                      ends first.
    %     Peak             The envelope there.
    %
    %   A point with no peak within 'Radius' is all NaN, and TUI:noPeak warns. TUI:samePeak warns of two points
    %   that give one peak. For a region, in which the pixels of a list count by their areas, m has
    %
    %     Contrast    dB   The mean power inside, over that outside.
    %     GCNR             The generalised contrast-to-noise ratio: 1 less the overlap of the two histograms. Their bins
    %                      hold equal shares of the pixels, so no compression changes it. Chance alone gives 0.1 to 0.3
    %                      in regions of a few hundred speckles. The pixels of a grid count alike, even if it is uneven.
    %
    %   m = TUI.MEASURE(volume, x, z, 'MediumY', y, ...) measures a volume, [Nz, Nx, Ny], or a list of voxels as in
    %   TUI.SHOW. 'Y' is the same as 'MediumY'. Points, Apex and Position are then [x y z], and a region is the sphere
    %   [x y z radius], whose default background is a shell of its volume. Width is along x, y and z, or with 'Apex'
    %   across the beam with no y, across it the other way, and along it.
    %
    %   A scalar y is one slice. Position has that y, the Width along y is NaN, and a region is what the slice cuts
    %   from the sphere. A point that is further than 'Radius' from the slice has no peak.
    %
    %   Example:
    %     d = tui.sample('skull_curved');
    %     x = (-12:0.2:12) * 1e-3;  z = (18:0.2:47) * 1e-3;
    %     imager = tui.Imager(tui.probe('P4-1'), x, z, 'Fs', d.fs, 'StartTime', d.t0, 'WaterSoundSpeed', 1560, ...
    %                         'BoneSoundSpeed', 3200, 'BrainSoundSpeed', 1540);
    %     m = tui.measure(imager.reconstruct(d.rf), x, z, 'Points', d.truth.wires, 'Inside', d.truth.cyst)
    %
    %   See also TUI.SHOW, TUI.SECTOR, TUI.IMAGER, TUI.SIMULATE.

    if nargin < 3
        error('TUI:nrhs', 'tui.measure was given %d inputs; expected an image, x, z and name-value pairs.', nargin);
    end
    options = tui.internal.optionsWithY('tui.measure', {'Points', 'Radius', 'Apex', 'Inside', 'Outside'}, varargin);
    [result, warnings] = tui.internal.core('tui.measure', 'measure', {'image', image, 'x', x, 'z', z}, options);
    for k = 1:numel(warnings)
        warning(warnings(k).Identifier, '%s', warnings(k).Message);
    end
end
