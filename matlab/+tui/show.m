function varargout = show(image, varargin)
    % SHOW  Draw an image in decibels, with its surfaces and Doppler over it.
    %   TUI.SHOW(image, x, z) draws one envelope or complex image, [Nz, Nx], on its pixels in metres. The axes are in
    %   millimetres and true to scale: x runs along the array, and z down into the body. Called again, it updates the
    %   picture in place, so it suits a live loop, and a zoom is kept.
    %
    %   x and z may also be a list of pixels, such as TUI.SECTOR gives: two matrices or vectors of the image's size, in
    %   any order. The picture is then interpolated between them, and has the darkest colour where there are none.
    %
    %   TUI.SHOW(volume, x, z, 'MediumY', y) draws a volume, [Nz, Nx, Ny], as three slices at one scale and with one
    %   colour bar: x-z, y-z, and x-y as the probe sees it. Each has the lines where the surfaces cut it. A scalar y
    %   draws that one slice. A list of voxels is three arrays of the volume's size: a grid in any order, or a mesh
    %   such as a pyramid of beams.
    %
    %   TUI.SHOW(s) draws the result of TUI.SPECTRUM with its envelope, and with flow towards the probe upwards. It
    %   takes 'DynamicRange', whose default is then 30, 'Peak', 'Colormap', 'Title', 'Parent', 'File' and 'Resolution'.
    %
    %   TUI.SHOW(image, x, z, Name, Value, ...) takes
    %
    %     'DynamicRange'    dB    Default 60.
    %     'TGC'             dB/cm A gain that grows with depth. Default: none. 'auto' makes the speckle even with depth
    %                             and mid-grey, and lets the skull saturate. Doppler gets no gain.
    %     'Apex'            m     [x z] from which that depth is taken. Default: a sector's own; else depth is z.
    %                             With 'MediumY' it is [x y z].
    %     'Peak'                  The value that is 0 dB, after the gain. Default: the largest, or what 'auto' picks.
    %                             Fix it in a loop.
    %     'Colormap'              The echo's colours: a name such as 'bone' or 'hot', or rows of [red green blue] from
    %                             0 to 1. Default 'gray'.
    %     'Surfaces'              Info.Surfaces, of this frame. They are drawn in green. In a plane, a dashed
    %                             orange line marks the depth down to which the image is mostly reverberation.
    %     'Power'                 Power Doppler, of the image's size. It shows within 'PowerRange' of its largest.
    %     'PowerRange'      dB    Default 15. [low high] fixes the scale, in 10 * log10(power).
    %     'Velocity'        m/s   The same size, in place of the power, which then masks it. NaN is left out. Flow
    %                             towards the probe is red.
    %     'VelocityLimit'   m/s   The end of its scale. Default: just over the fastest that shows.
    %     'Vector'          m/s   One block of the OutputType 'vector', as arrows where the power shows. The longest
    %                             has the 'VelocityLimit'.
    %     'Map'                   Signed values, such as those of TUI.ACTIVATION, in place of a velocity.
    %     'Threshold'             They show where their size is over this. Default 0.
    %     'MapLimit'              The end of their scale. Default: just over the largest that shows.
    %     'OverlayX'        m     With 'OverlayZ', and in a volume 'OverlayY', the pixels of the power, velocity,
    %                             vector or map, if they are not the image's.
    %     'Title'                 Text, which is shown letter for letter.
    %     'Parent'                The axes. Default: the current ones.
    %     'File'                  A .png file to write the figure to. That needs no display.
    %     'Resolution'            Its dots per inch.
    %     'MediumY'         m     A volume's third axis. 'Y' is the same.
    %     'Through'         m     [x y z]: the slices pass through the nearest voxel. Or 'middle', the default, or
    %                             'brightest', which with Doppler is the strongest flow.
    %     'View'                  'slices', the default, or 'projection': the largest value along each axis. The two
    %                             from the side have each surface's least and greatest depth. A velocity is that
    %                             of the voxel with the most power, or without 'Power' the fastest.
    %
    %   With Doppler, image may be []. h = TUI.SHOW(...) returns the handles Axes, Image, Surfaces, Arrows and
    %   Colorbar, and in a plane Reverberation. For a volume the first four have one for each plane, and Parent is the
    %   hidden axes that hold the title. A spectrum has Axes, Image, Envelope and Colorbar.
    %
    %   Example:
    %     d = tui.sample('skull_curved');
    %     x = (-14:0.2:14) * 1e-3;  z = (0:0.2:48) * 1e-3;
    %     imager = tui.Imager(tui.probe('P4-1'), x, z, 'Fs', d.fs, 'StartTime', d.t0, 'BoneSoundSpeed', 3200);
    %     [image, info] = imager.reconstruct(d.rf);
    %     tui.show(image, x, z, 'Surfaces', info.Surfaces, 'TGC', 'auto', 'DynamicRange', 50);
    %
    %   See also TUI.IMAGER, TUI.SECTOR, TUI.MEASURE.

    names = {'DynamicRange', 'Peak', 'Colormap', 'Title', 'Parent', 'File', 'Resolution'};
    if nargin > 0 && isstruct(image) && mod(nargin, 2) == 1 && (nargin == 1 || tui.internal.isText(varargin{1}))
        [command, inputs] = deal('showSpectrum', {'spectrum', image});
        options = tui.internal.options('tui.show', tui.internal.unset(names), varargin);
    elseif nargin < 3
        error('TUI:nrhs', 'tui.show was given %d inputs; expected an image, x, z and name-value pairs.', nargin);
    else
        [command, inputs] = deal('show', {'image', image, 'x', varargin{1}, 'z', varargin{2}});
        names = [names, {'Surfaces', 'Power', 'PowerRange', 'Velocity', 'VelocityLimit', 'Vector', 'Map', ...
                         'Threshold', 'MapLimit', 'OverlayX', 'OverlayY', 'OverlayZ', 'TGC', 'Apex', 'View', ...
                         'Through'}];
        options = tui.internal.optionsWithY('tui.show', names, varargin(3:end));
    end
    options = checked(options);
    options.Colormap = tui.internal.picture.palette('tui.show', options.Colormap);
    picture = tui.internal.core('tui.show', command, inputs, rmfield(options, {'Title', 'Parent', 'File'}));
    if isfield(picture, 'Envelope')
        h = tui.internal.picture.showSpectrum(picture, options);
    elseif picture.IsVolume
        h = tui.internal.picture.showVolume(picture, options);
    else
        h = tui.internal.picture.showPlane(picture, options);
    end
    drawnow();
    if ~isempty(options.File)
        tui.internal.picture.writePng('tui.show', ancestor(h.Axes(1), 'figure'), options.File, options.Resolution);
    end
    varargout(1:nargout) = {h};
end

function options = checked(options)
    options.Parent = tui.internal.picture.owner(options.Parent);
    if ~isempty(options.Parent) && ~(isscalar(options.Parent) && ishghandle(options.Parent) && ...
                                     strcmp(get(options.Parent, 'Type'), 'axes'))
        error('TUI:value', 'tui.show: Parent is %s; expected the handle of axes that are still open.', ...
              tui.internal.describe(options.Parent));
    end
    if ~isempty(options.Title) && ~tui.internal.isText(options.Title)
        error('TUI:class', 'tui.show: Title is %s; expected text.', tui.internal.describe(options.Title));
    end
    if ~isempty(options.File)
        if ~tui.internal.isText(options.File) || ~strncmpi(fliplr(char(options.File)), fliplr('.png'), 4)
            error('TUI:value', 'tui.show: File must be a name that ends in .png. For another format, use print.');
        end
        options.File = char(options.File);
    end
end
