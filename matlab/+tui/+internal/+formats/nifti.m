function nifti(file, movie, voxels, options, compress)
    % NIFTI  Write a NIfTI-1 file. The MOVIE is as TUI.EXPORT makes it, on the axes x, y and z of VOXELS.

    if max(movie.shape) > 32767
        error('TUI:tooLarge', 'tui.export: the image has %d along an axis; NIfTI-1 holds 32767. Split it.', ...
              max(movie.shape));
    end
    [x, y, z] = deal(voxels.x, voxels.y, voxels.z);
    if ~isscalar(y) && ~isempty(options.Thickness)
        error('TUI:value', ['tui.export: Thickness is for one slice, but MediumY has %d values, which give the ', ...
                            'spacing. Leave it out.'], numel(y));
    end
    steps = [spacing(x, 'x'), spacing(y, 'MediumY'), spacing(z, 'z')];
    steps(isnan(steps)) = [steps(find(~isnan(steps), 1)), 1e-3 * ones(all(isnan(steps)))];
    steps(2) = tui.internal.field(options, 'Thickness', steps(2));
    header = {movie.shape([2, 3, 1, 4]), steps, [x(1), y(1), z(1)], options.FrameRate};
    write = @(passing) store(passing, movie, header);
    if compress
        write = @(passing) storeCompressed(passing, write);
    end
    tui.internal.formats.throughModule(file, write);
end

function store(passing, movie, header)
    % The file has z slowest within a frame, so a part is some whole frames, or some rows of one.
    [name, shape, before] = deal(tui.internal.formats.nameBytes(passing), movie.shape, 0);
    rowCount = ceil(2^17 / (shape(2) * shape(3)));
    frameCount = max(1, floor(rowCount / shape(1)));
    TUI_Main('room', 64 * min(prod(shape), rowCount * shape(2) * shape(3)));
    for frame = 1:frameCount:shape(4)
        for row = 1:rowCount:shape(1)
            values = movie.part(row:min(shape(1), row + rowCount - 1), frame:min(shape(4), frame + frameCount - 1));
            values = permute(inFileClass(values, movie.isComplex), [2, 3, 1, 4]);
            parts = {values, []};
            if movie.isComplex
                parts = {real(values), imag(values)};
            end
            TUI_Main('nifti', name, parts{:}, before, header{:});
            before = before + numel(values);
        end
    end
end

function values = inFileClass(values, isComplex)
    % Every viewer reads these classes.
    if islogical(values)
        values = uint8(values);
    elseif isinteger(values) && (isComplex || ~any(strcmp(class(values), {'uint8', 'int16', 'int32'})))
        values = double(values);
    end
end

function storeCompressed(passing, write)
    % The plain file is made beside the other, since the temporary folder is often in the memory.
    plain = [passing(1:end - numel('.gz')), '.nii'];
    tidy = onCleanup(@() tui.internal.discard(plain));
    write(plain);
    TUI_Main('gzip', tui.internal.formats.nameBytes(plain), tui.internal.formats.nameBytes(passing));
end

function step = spacing(axis, name)
    % NaN for a single pixel.
    step = (axis(end) - axis(1)) / (numel(axis) - 1);
    if any(abs(axis - axis(1) - step * (0:numel(axis) - 1)) > 0.01 * step)
        error('TUI:value', 'tui.export: %s is not evenly spaced, as NIfTI needs. Make the image on even axes.', name);
    end
end
