function bytes = nifti(image, voxels, options, compress)
    % NIFTI  The bytes of a NIfTI-1 file, in the machine's byte order, which a reader tells from the header.
    %   The image is [Nz, Nx, Ny, frames], on the axes x, y and z of VOXELS.

    if max(size(image)) > 32767
        error('TUI:tooLarge', 'tui.export: the image is %s; NIfTI-1 holds 32767 along an axis. Split it.', ...
              tui.internal.describe(image));
    end
    [x, y, z] = deal(voxels.x, voxels.y, voxels.z);
    if ~isscalar(y) && ~isempty(options.Thickness)
        error('TUI:value', ['tui.export: Thickness is for one slice, but MediumY has %d values, which give the ', ...
                            'spacing. Leave it out.'], numel(y));
    end
    steps = [spacing(x, 'x'), spacing(y, 'MediumY'), spacing(z, 'z')];
    steps(isnan(steps)) = [steps(find(~isnan(steps), 1)), 1e-3 * ones(all(isnan(steps)))];
    steps(2) = tui.internal.field(options, 'Thickness', steps(2));
    [steps, origin] = deal(1e3 * steps, 1e3 * [x(1), y(1), z(1)]);

    classes = {'uint8', 2; 'int16', 4; 'int32', 8; 'single', 16; 'double', 64};
    if islogical(image)
        image = uint8(image);
    elseif ~any(strcmp(class(image), classes(:, 1))) || (~isreal(image) && isinteger(image))
        image = double(image);
    end
    code = classes{strcmp(class(image), classes(:, 1)), 2};
    [shape, isComplex] = deal([numel(x), numel(y), numel(z), size(image, 4)], ~isreal(image));
    values = reshape(permute(reshape(image, numel(z), numel(x), numel(y), []), [2, 3, 1, 4]), 1, []);
    if isComplex
        [values, code] = deal(reshape([real(values); imag(values)], 1, []), 32 + 1760 * (code == 64));
    end
    values = typecast(values, 'uint8');

    % Each field's offset and value. The units are millimetres, and seconds if there is a rate.
    fields = {0, int32(348); 40, int16([3 + (shape(4) > 1), shape, 1, 1, 1])
              70, int16([code, 8 * numel(values) / prod(shape)])
              76, single([1, steps, 1 / tui.internal.field(options, 'FrameRate', 1), 1, 1, 1]); 108, single([352, 1, 0])
              123, uint8(2 + 8 * ~isempty(options.FrameRate)); 148, uint8('TUI: x along the array, z into the body')
              252, int16([1, 1]); 268, single(origin); 280, single(reshape([diag(steps); origin], 1, []))
              344, uint8('n+1')};
    bytes = zeros(1, 352, 'uint8');
    for field = fields'
        own = typecast(field{2}, 'uint8');
        bytes(field{1} + (1:numel(own))) = own;
    end
    bytes = [bytes, values];
    if compress
        % The host's gzip takes a name for a pattern, so it is never given the user's.
        scratch = tempname();
        tui.internal.writeBytes('tui.export', scratch, bytes);
        gzip(scratch);
        tui.internal.discard(scratch);
        bytes = tui.internal.takeBytes('tui.export', [scratch, '.gz']);
    end
end

function step = spacing(axis, name)
    % NaN for a single pixel.
    step = (axis(end) - axis(1)) / (numel(axis) - 1);
    if any(abs(axis - axis(1) - step * (0:numel(axis) - 1)) > 0.01 * step)
        error('TUI:value', 'tui.export: %s is not evenly spaced, as NIfTI needs. Make the image on even axes.', name);
    end
end
