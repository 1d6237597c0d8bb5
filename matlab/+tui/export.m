function export(file, image, x, z, varargin)
    % EXPORT  Write images for other programs: NIfTI-1 with their true spacing, or an animated GIF.
    %   TUI.EXPORT(file, image, x, z) writes image, [Nz, Nx, frames] on the pixels x and z in metres, in the format that
    %   the name ends in. A file is written whole or not at all, and a frame at a time, so that takes little memory.
    %
    %     .nii, .nii.gz   The values as they are, on evenly spaced axes. The array is [Nx, 1, Nz, frames], and its
    %                     affine gives TUI's x, y and z in millimetres, not the patient's left or front. An axis
    %                     has 32,767 values at most. A .nii.gz needs room on the disk for the plain file too.
    %     .gif            The picture that TUI.SHOW would draw, with no axes, in square pixels and on one scale for all
    %                     frames. x and z may be a list of pixels, such as TUI.SECTOR gives.
    %
    %   TUI.EXPORT(file, volume, x, z, 'MediumY', y) writes a volume, [Nz, Nx, Ny, frames], or a list of voxels as in
    %   TUI.SHOW. NIfTI's array is then [Nx, Ny, Nz, frames], and a GIF plays a projection or a slice. Without
    %   'MediumY', a third dimension is always taken for frames.
    %
    %   TUI.EXPORT(file, image, x, z, Name, Value, ...) takes
    %
    %     'FrameRate'      1/s   Images a second. Default: none in NIfTI, and 10 in a GIF. A GIF shows 50 at
    %                            most, so a faster one keeps its speed by leaving frames out, and TUI:framesSkipped
    %                            warns. To see every frame in slow motion, give 50 or less.
    %     'Thickness'      m     NIfTI: one slice's extent in y. Default: the spacing of x.
    %     'Quantity'             GIF: 'echo', 'power' or 'velocity'. Default 'echo'.
    %     'DynamicRange'   dB    GIF: default 60 for an echo, and 30 for power.
    %     'Peak'                 GIF: the value at the top of the scale. Default: the largest.
    %     'Colormap'             GIF: an echo's colours, as in TUI.SHOW.
    %     'MediumY'        m     A volume's third axis, or the y of one slice. 'Y' is the same.
    %     'Along'                GIF: the axis that a volume is seen along, 'x', 'y' or 'z'. Default 'y', or for a
    %                            volume with only one x or z, that one.
    %     'View'                 GIF: 'projection', the largest value along it, or 'slice'. Default 'projection'.
    %     'Through'        m     GIF: a slice through [x y z], the 'middle', or the 'brightest' voxel of all frames.
    %
    %   Example:
    %     x = (-5:0.1:5) * 1e-3;  z = (10:0.1:20) * 1e-3;
    %     frames = exp(-(x.^2 + (z' - reshape(12:18, 1, 1, []) * 1e-3).^2) / 1e-6);
    %     tui.export([tempname(), '.nii'], frames, x, z, 'FrameRate', 2);
    %     tui.export([tempname(), '.gif'], frames, x, z, 'DynamicRange', 40);
    %
    %   See also TUI.SHOW, TUI.READ, TUI.BATCH.

    if nargin < 4
        error('TUI:nrhs', 'tui.export was given %d inputs; expected a file, an image, x, z and name-value pairs.', ...
              nargin);
    elseif ~tui.internal.isText(file)
        error('TUI:class', 'tui.export: the file is %s; expected a name. It comes first.', tui.internal.describe(file));
    end
    names = {'FrameRate', 'Thickness', 'Quantity', 'DynamicRange', 'Peak', 'Colormap', 'View', 'Through', 'Along'};
    try
        options = tui.internal.optionsWithY('tui.export', names, varargin);
        options.Colormap = tui.internal.picture.palette('tui.export', options.Colormap);
        inputs = {'file', tui.internal.nameBytes(char(file)), 'x', x, 'z', z};
        tui.internal.inParts('tui.export', 'export', 'image', image, inputs, options);
    catch problem
        if strncmp(problem.message, 'tui.export', 10) || ~tui.internal.isOutOfMemory(problem)
            rethrow(problem);
        end
        error('TUI:tooLarge', ['tui.export: there is no room in the memory to work on a frame of the image, ', ...
                               'which is %s. Clear other variables, or use fewer pixels. The cause: %s'], ...
              tui.internal.describe(image), problem.message);
    end
end
