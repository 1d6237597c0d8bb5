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
    try
        write(char(file), tui.internal.onHost(image), x, z, varargin);
    catch problem
        if strncmp(problem.message, 'tui.export', 10) || ~tui.internal.isOutOfMemory(problem)
            rethrow(problem);
        end
        error('TUI:tooLarge', ['tui.export: there is no room in the memory to work on a frame of the image, ', ...
                               'which is %s. Clear other variables, or use fewer pixels. The cause: %s'], ...
              tui.internal.describe(image), problem.message);
    end
end

function write(file, image, x, z, pairs)
    ends = @(ending) tui.internal.endsIn(file, ending);
    options = struct('FrameRate', [], 'Thickness', []);
    if ends('.gif')
        options = struct('FrameRate', [], 'Quantity', 'echo', 'DynamicRange', [], 'Peak', [], 'Colormap', [], ...
                         'View', [], 'Through', [], 'Along', []);
    elseif ~ends('.nii') && ~ends('.nii.gz')
        error('TUI:value', 'tui.export: the file is %s; expected a name that ends in .nii, .nii.gz or .gif.', file);
    end
    options = tui.internal.picture.optionsWithY('tui.export', options, pairs, {'View', 'Through', 'Along'});
    positive = {realmin, realmax, '', 'Give a positive number.'};
    for check = {'FrameRate', 'rate'; 'Thickness', 'length'; 'DynamicRange', 'decibels'; 'Peak', positive}'
        if ~isempty(tui.internal.field(options, check{1}, []))
            options.(check{1}) = tui.internal.numbers('tui.export', check{1}, options.(check{1}), check{2});
        end
    end
    if isempty(image)
        error('TUI:size', 'tui.export: the image is %s; expected [Nz, Nx, frames] or [Nz, Nx, Ny, frames].', ...
              tui.internal.describe(image));
    end
    % The checks make a few copies of one plane, as doubles.
    TUI_Main('room', 32 * size(image, 1) * size(image, 2));
    [movie, voxels] = inParts(image, x, z, options.MediumY);

    if ends('.gif')
        tui.internal.formats.gif(file, movie, voxels, options);
    elseif voxels.listed || ~isempty(voxels.mesh)
        error('TUI:value', ...
              ['tui.export: x and z are a list of pixels; NIfTI needs a grid. Make the image on evenly ', ...
               'spaced axes, or write a GIF.']);
    else
        tui.internal.formats.nifti(file, movie, voxels, options, ends('.gz'));
    end
end

function [movie, voxels] = inParts(image, x, z, y)
    % The image is only reshaped, because a copy of it may not fit in the memory. The MOVIE has the shape
    % [Nz, Nx, Ny, frames], and part(rows, frames) gives some of it.
    if issparse(image)
        image = full(image);
    end
    order = [];
    if isempty(y)
        voxels = pixels(image, x, z);
        image = reshape(image, size(image, 1), size(image, 2), 1, []);
    else
        voxels = tui.internal.picture.voxels('tui.export', image(:, :, 1), x, z, y);
        [order, voxels.order] = deal(voxels.order, []);
        image = tui.internal.picture.onVoxels('tui.export', 'the image', image, voxels, true);
    end
    if isempty(order)
        shape = [size(image, 1), size(image, 2), size(image, 3), size(image, 4)];
        part = @(rows, frames) image(rows, :, :, frames);
    else
        image = reshape(image, numel(order), []);
        shape = [size(order, 1), size(order, 2), size(order, 3), size(image, 2)];
        part = @(rows, frames) reshape(image(order(rows, :, :), frames), numel(rows), shape(2), shape(3), []);
    end
    movie = struct('shape', shape, 'isComplex', ~isreal(image), 'part', part);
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
