function export(file, image, x, z, varargin)
    % EXPORT  Write images for other programs: NIfTI-1 with their true spacing, or an animated GIF.
    %   TUI.EXPORT(file, image, x, z) writes image, [Nz, Nx, frames] on the pixels x and z in metres, in the format that
    %   the name ends in. A file is written whole or not at all.
    %
    %     .nii, .nii.gz   The values as they are, on evenly spaced axes. The array is [Nx, 1, Nz, frames], and its
    %                     affine gives TUI's x, y and z in millimetres, not the patient's left or front.
    %     .gif            The picture that TUI.SHOW would draw, with no axes, in square pixels and on one scale for all
    %                     frames. x and z may be a list of pixels, such as TUI.SECTOR gives.
    %
    %   TUI.EXPORT(file, volume, x, z, 'MediumY', y) writes a volume, [Nz, Nx, Ny, frames], or a list of voxels as in
    %   TUI.SHOW. NIfTI's array is then [Nx, Ny, Nz, frames], and a GIF plays a projection or a slice. Without
    %   'MediumY', a third dimension is always taken for frames.
    %
    %   TUI.EXPORT(file, image, x, z, Name, Value, ...) takes
    %
    %     'FrameRate'      1/s   Images a second. Default: none in NIfTI, and 10 in a GIF, which plays 50 at most.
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
    [file, image] = deal(char(file), tui.internal.onHost(image));
    ends = @(ending) tui.internal.endsIn(file, ending);
    options = struct('FrameRate', [], 'Thickness', []);
    if ends('.gif')
        options = struct('FrameRate', [], 'Quantity', 'echo', 'DynamicRange', [], 'Peak', [], 'Colormap', [], ...
                         'View', [], 'Through', [], 'Along', []);
    elseif ~ends('.nii') && ~ends('.nii.gz')
        error('TUI:value', 'tui.export: the file is %s; expected a name that ends in .nii, .nii.gz or .gif.', file);
    end
    options = tui.internal.picture.optionsWithY('tui.export', options, varargin, {'View', 'Through', 'Along'});
    positive = {realmin, realmax, '', 'Give a positive number.'};
    for check = {'FrameRate', 'rate'; 'Thickness', 'length'; 'DynamicRange', 'decibels'; 'Peak', positive}'
        if ~isempty(tui.internal.field(options, check{1}, []))
            options.(check{1}) = tui.internal.numbers('tui.export', check{1}, options.(check{1}), check{2});
        end
    end
    if issparse(image)
        image = full(image);
    end
    if isempty(image)
        error('TUI:size', 'tui.export: the image is %s; expected [Nz, Nx, frames] or [Nz, Nx, Ny, frames].', ...
              tui.internal.describe(image));
    elseif isempty(options.MediumY)
        voxels = pixels(image, x, z);
        image = permute(image, [1, 2, 4, 3]);
    else
        voxels = tui.internal.picture.voxels('tui.export', image(:, :, 1), x, z, options.MediumY);
        image = tui.internal.picture.onVoxels('tui.export', 'the image', image, voxels, true);
    end

    if ends('.gif')
        bytes = tui.internal.formats.gif(image, voxels, options);
    elseif voxels.listed || ~isempty(voxels.mesh)
        error('TUI:value', ...
              ['tui.export: x and z are a list of pixels; NIfTI needs a grid. Make the image on evenly ', ...
               'spaced axes, or write a GIF.']);
    else
        bytes = tui.internal.formats.nifti(image, voxels, options, ends('.gz'));
    end
    tui.internal.writeBytes('tui.export', file, bytes);
end

function voxels = pixels(image, x, z)
    % An image with no y is the slice at 0.
    if ndims(image) > 3
        error('TUI:size', ['tui.export: the image is %s; expected [Nz, Nx, frames]. Pick or sum what Keep has ', ...
                           'kept. If it is a volume, give ''MediumY''.'], tui.internal.describe(image));
    end
    listed = tui.internal.pixelList.isList('tui.export', image(:, :, 1), x, z);
    tui.internal.picture.onGrid('tui.export', 'a frame of the image', image(:, :, 1), x, z, listed);
    [~, x, z] = tui.internal.picture.envelope('tui.export', zeros(size(image(:, :, 1))), x, z, listed);
    voxels = struct('x', x, 'y', 0, 'z', z, 'listed', listed, 'mesh', []);
end
