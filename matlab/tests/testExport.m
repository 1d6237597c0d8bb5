function tests = testExport()
    % TESTEXPORT  tui.export. Its files are read back by nibabel and Pillow, in the Python that TUI_TEST_PYTHON names.
    tests = functiontests(localfunctions());
end

function found = inPython(testCase, code, file)
    python = getenv('TUI_TEST_PYTHON');
    assumeTrue(testCase, ~isempty(python), 'TUI_TEST_PYTHON names no Python with nibabel and Pillow');
    [failed, output] = system(strjoin(cellfun(@support.shellWord, {python, '-c', code, file}, 'UniformOutput', false)));
    verifyEqual(testCase, failed, 0, output);
    found = jsondecode(output);
end

function found = byNibabel(testCase, file)
    code = ['import json, sys, nibabel; n = nibabel.load(sys.argv[1]); v = n.dataobj[:].flatten("F"); ', ...
            'print(json.dumps(dict(shape=n.shape, type=v.dtype.name, real=v.real.tolist(), imag=v.imag.tolist(), ', ...
            'sform=n.get_sform().tolist(), qform=n.get_qform().tolist(), units=n.header.get_xyzt_units(), ', ...
            'zooms=[float(z) for z in n.header.get_zooms()], axes="".join(nibabel.aff2axcodes(n.affine)))))'];
    found = inPython(testCase, code, file);
end

function testNiftiHasTheValuesSpacingAndOrientation(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [x, z, values] = deal((-1:0.25:0) * 1e-3, (20:0.1:20.6) * 1e-3, reshape(1:105, 7, 5, 3) - 9);
    cases = {single(values), 'float32', './a%d.nii'; values * (1 + 2i), 'complex128', './[b]*.NII.gz'
             single(values) * 1i, 'complex64', 'c.nii'; int32(values), 'int32', 'd.nii'; values > 9, 'uint8', 'e.nii'};
    for k = 1:size(cases, 1)
        tui.export(cases{k, 3}, cases{k, 1}, x, z, 'FrameRate', 4, 'Thickness', 1.5e-3);
        found = byNibabel(testCase, cases{k, 3});
        verifyEqual(testCase, {found.type, found.shape', found.units', found.axes}, ...
                    {cases{k, 2}, [5, 1, 7, 3], {'mm', 'sec'}, 'RAS'});
        verifyEqual(testCase, permute(reshape(found.real + 1i * found.imag, 5, 7, 3), [2, 1, 3]), double(cases{k, 1}));
        affine = [0.25, 0, 0, -1; 0, 1.5, 0, 0; 0, 0, 0.1, 20; 0, 0, 0, 1];
        verifyEqual(testCase, [found.sform, found.qform, found.zooms], [affine, affine, [0.25; 1.5; 0.1; 0.25]], ...
                    'AbsTol', 1e-6);
    end
    tui.export('line.nii', values(:, 1, 1), 1e-3, z);
    found = byNibabel(testCase, 'line.nii');
    verifyEqual(testCase, [found.shape, found.zooms], [1, 0.1; 1, 0.1; 7, 0.1], 'AbsTol', 1e-6);
end

function [colours, delays] = played(testCase, file)
    % [rows, columns, frames, 3], and milliseconds.
    code = ['import json, sys, numpy; from PIL import Image, ImageSequence; ', ...
            'print(json.dumps([dict(delay=f.info["duration"], rgb=numpy.array(f.convert("RGB")).tolist()) ', ...
            'for f in ImageSequence.Iterator(Image.open(sys.argv[1]))]))'];
    frames = inPython(testCase, code, file);
    [colours, delays] = deal(permute(cat(4, frames.rgb), [1, 2, 4, 3]) / 255, [frames.delay]);
end

function testAGifHasSquarePixelsAndOneScale(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [x, z, frames] = deal((0:9) * 0.2e-3, (0:29) * 0.1e-3, zeros(30, 10, 3));
    [frames(5, 2, 1), frames(15, 2, 2), frames(25, 9, 3)] = deal(1, 0.1, -1i);
    tui.export('50%d[0].gif', frames, x, z, 'DynamicRange', 40, 'FrameRate', 4);
    [colours, delays] = played(testCase, '50%d[0].gif');
    verifyEqual(testCase, [size(colours), delays], [30, 20, 3, 3, 250, 250, 250]);
    verifyEqual(testCase, [colours(5, 3:5, 1, 1), colours(15, 4, 2, 2), colours(25, 17, 3, 3), colours(5, 3, 2, 1)], ...
                [1, 1, 0, 0.5, 1, 0], 'AbsTol', 0.01);

    % Flow towards the probe is red, and outside a sector it is dark.
    [X, Z] = tui.sector((5:0.5:20) * 1e-3, -0.5:0.05:0.5, [0, 0]);
    tui.export('flow.gif', sign(X), X, Z, 'Quantity', 'velocity', 'Peak', 2);
    colours = played(testCase, 'flow.gif');
    at = @(down, across) reshape(colours(ceil(down * end), ceil(across * end), 1, :), 1, 3);
    verifyEqual(testCase, [at(0.7, 0.3); at(0.7, 0.7); at(0.01, 0.01)], [1, 0, 0; 0, 0.2, 1; 0, 0, 0], 'AbsTol', 0.03);
end

function testAGifHasTheColoursOfItsMap(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    tui.export('a.gif', 10.^(((0.5:256) / 256 - 1) * 3), (1:256) * 1e-4, 0, 'Colormap', 'hot', 'Peak', 1);
    verifyEqual(testCase, reshape(played(testCase, 'a.gif'), 256, 3), hot(256), 'AbsTol', 0.51 / 255);
end

function testAGifPlaysAtItsTrueSpeed(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    % A frame's number is the column that is bright.
    [x, frames] = deal((1:60) * 1e-4, reshape(eye(60), 1, 60, 60));
    for row = [0.3, 60; 7, 60; 24, 60; 40, 60; 50, 60; 60, 50; 130, 23; 1000, 3; 1e5, 1]'
        [rate, count] = deal(row(1), row(2));
        id = support.warned(@() exported('a.gif', frames, x, 0, 'FrameRate', rate));
        verifyEqual(testCase, strcmp(id, 'TUI:framesSkipped'), rate > 50);
        [colours, delays] = played(testCase, 'a.gif');
        [~, shown] = max(colours(1, :, :, 1), [], 2);
        verifyEqual(testCase, numel(delays), count);
        verifyTrue(testCase, all(delays >= 20));
        verifyEqual(testCase, sum(delays), max(20, 60e3 / rate), 'AbsTol', 5);
        % Each comes within half a hundredth of its time, or where some are left out, within a frame more.
        verifyEqual(testCase, cumsum(delays) - delays, 1e3 * (shown(:)' - 1) / rate, ...
                    'AbsTol', 5 + 1e-9 + (rate > 50) * 1e3 / rate);
    end
    % One delay of a GIF holds 655 s at most.
    tui.export('a.gif', frames(:, :, 1:2), x, 0, 'FrameRate', 1e-3);
    [~, delays] = played(testCase, 'a.gif');
    verifyEqual(testCase, sum(delays), 2e6);
end

function file = exported(file, varargin)
    tui.export(file, varargin{:});
end

function testALargeNiftiHasEveryValueInItsPlace(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    code = ['import json, sys, zlib, nibabel, numpy; n = nibabel.load(sys.argv[1]); ', ...
            'v = n.dataobj[:].transpose(2, 0, 1, 3).flatten("F"); k = numpy.arange(v.size); ', ...
            'print(json.dumps(dict(type=v.dtype.name, real=int((v.real == k % 65521).sum()), ', ...
            'imag=int(v.imag.sum()), last=int(v.imag[-1]), ', ...
            'inOneStream=len(zlib.decompress(open(sys.argv[1], "rb").read(), 31)) - v.nbytes)))'];
    for shape = [70, 60, 50, 2; 9, 8, 1, 4000]'
        values = reshape(mod(0:prod(shape) - 1, 65521), shape');
        % A host drops the imaginary part of any piece in which that is zero.
        mostlyReal = single(values);
        mostlyReal(end) = mostlyReal(end) + 1i;
        for row = {uint16(values), 'float64', 0; mostlyReal, 'complex64', 1}'
            tui.export('a.b.nii.gz', row{1}, (1:shape(2)) * 1e-4, (1:shape(1)) * 1e-4, 'Y', (1:shape(3)) * 1e-4);
            expected = struct('type', row{2}, 'real', prod(shape), 'imag', row{3}, 'last', row{3}, 'inOneStream', 352);
            verifyEqual(testCase, inPython(testCase, code, 'a.b.nii.gz'), expected);
        end
    end
    listing = dir();
    verifyEqual(testCase, {listing(~[listing.isdir]).name}, {'a.b.nii.gz'});
    support.refuses(testCase, @() tui.export('a.nii', ones(1, 1, 32768), 0, 0), 'TUI:tooLarge', '32767', 'Split');
end

function testANameInTheHomeFolderThatIsNoText(testCase)
    assumeTrue(testCase, exist('OCTAVE_VERSION', 'builtin') > 0 && isunix() && ~ismac(), 'this needs Octave on Linux');
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    home = getenv('HOME');
    restore = onCleanup(@() setenv('HOME', home));
    setenv('HOME', folder);
    for ending = {'.GIF', '.NII', '.nii.GZ'}
        name = ['-', char(233), ' $(a) %s', ending{1}];
        tui.export(['~/', name], eye(2), [0, 1e-3], [0, 1e-3]);
        verifyEqual(testCase, feval('readdir', '.'), sort({'.'; '..'; name}));
        feval('unlink', name);
    end
end

function testWhatIsRefusedLeavesTheOldFile(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [x, z, image] = deal((1:3) * 1e-3, (1:4) * 1e-3, ones(4, 3));
    tui.export('a.nii', image, x, z);
    [X, Z] = meshgrid(x, z);
    cases = {{'a.png', image, x, z}, 'TUI:value', '.nii'; {image, x, z, 'a.nii'}, 'TUI:class', 'first'
             {'a.nii', image', x, z}, 'TUI:size', 'Transpose'; {'a.nii', image, x, z.^2}, 'TUI:value', 'evenly'
             {'a.nii', image, X, Z}, 'TUI:value', 'grid'; {'a.nii', ones(4, 3, 2, 2), x, z}, 'TUI:size', 'Keep'
             {'a.nii', image, 1:3, 1:4}, 'TUI:value', 'millimetres'; {'a.gif', -image, x, z}, 'TUI:value', 'velocity'
             {'a.nii', image, x, z, 'Peak', 1}, 'TUI:value', 'Peak'; {'no/a.nii', image, x, z}, 'TUI:file', 'folder'};
    for k = 1:size(cases, 1)
        support.refuses(testCase, @() tui.export(cases{k, 1}{:}), cases{k, 2:3});
    end
    listing = dir();
    verifyEqual(testCase, [listing(~[listing.isdir]).bytes], 352 + 8 * 12);
end

function testNiftiOfAVolume(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [x, y, z] = deal((-1:0.25:0) * 1e-3, (-3:0.5:-2) * 1e-3, (20:0.1:20.6) * 1e-3);
    values = single(reshape(1:210, 7, 5, 3, 2));
    tui.export('a.nii', values, x, z, 'MediumY', y, 'FrameRate', 4);
    found = byNibabel(testCase, 'a.nii');
    verifyEqual(testCase, {found.shape', found.axes}, {[5, 3, 7, 2], 'RAS'});
    verifyEqual(testCase, permute(reshape(found.real, 5, 3, 7, 2), [3, 1, 2, 4]), double(values));
    affine = [0.25, 0, 0, -1; 0, 0.5, 0, -3; 0, 0, 0.1, 20; 0, 0, 0, 1];
    verifyEqual(testCase, [found.sform, found.qform, found.zooms], [affine, affine, [0.25; 0.5; 0.1; 0.25]], ...
                'AbsTol', 1e-6);
    [X, Y, Z] = ndgrid(x, y, z);
    tui.export('list.nii', permute(values, [2, 3, 1, 4]), X, Z, 'Y', Y, 'FrameRate', 4);
    tui.export('plane.nii', squeeze(values(:, :, 1, :)), x, z);
    tui.export('slice.nii', values(:, :, 1, :), x, z, 'Y', 0);
    verifyEqual(testCase, {bytesOf('list.nii'), bytesOf('slice.nii')}, {bytesOf('a.nii'), bytesOf('plane.nii')});

    [PX, PY, PZ] = support.pyramid(1:7, -20:10:20, -10:10:10);
    cases = {{'a.nii', values, x, z}, 'TUI:size', 'MediumY'
             {'a.nii', permute(values, [1, 2, 4, 3]), x, z, 'Y', y}, 'TUI:size', 'fourth'
             {'a.nii', values(:, :, :, 1), x, z, 'Y', 0}, 'TUI:size', '[Nz, Nx, 1, frames]'
             {'a.nii', cat(5, values, values), x, z, 'Y', y}, 'TUI:size', 'Keep'
             {'a.nii', values(:, :, []), x, z, 'Y', y}, 'TUI:size', '7x5x0'
             {'a.nii', values, x, z, 'Y', [0, 1, 3] * 1e-3}, 'TUI:value', 'MediumY is not evenly'
             {'a.nii', values, x, z, 'Y', y, 'Thickness', 1e-3}, 'TUI:value', 'Thickness'
             {'a.nii', values, PX, PZ, 'Y', PY}, 'TUI:value', 'grid'
             {'a.gif', values, x, z, 'Y', y, 'Along', 'w'}, 'TUI:value', 'x, y, z'
             {'a.gif', values(:, :, 1), x, z, 'Y', 0, 'Along', 'x'}, 'TUI:value', 'one slice'
             {'a.gif', values(:, :, :, 1), x, z, 'Along', 'z'}, 'TUI:missingField', 'MediumY'};
    for k = 1:size(cases, 1)
        support.refuses(testCase, @() tui.export(cases{k, 1}{:}), cases{k, 2:3});
    end
end

function bytes = bytesOf(file)
    handle = fopen(file, 'r');
    bytes = fread(handle, Inf, '*uint8');
    fclose(handle);
end

function testAGifOfAVolumeIsThatOfItsPlanes(testCase)
    [folder, tidy] = support.scratch(); %#ok<ASGLU>
    [x, y, z] = deal((0:4) * 0.2e-3, (0:2) * 0.4e-3, (0:6) * 0.1e-3);
    values = reshape(mod(37 * (1:210), 211), 7, 5, 3, 2);
    values(1, 2, 2, 2) = 300;
    velocity = {'Quantity', 'velocity'};
    cases = {{values}, {squeeze(max(values, [], 3)), x, z}
             {values, 'Along', 'z'}, {permute(max(values, [], 1), [3, 2, 4, 1]), x, y}
             {values, 'View', 'slice'}, {squeeze(values(:, :, 2, :)), x, z}
             {values, 'Along', 'x', 'Through', 'brightest'}, {squeeze(values(:, 2, :, :)), y, z}
             [{-values}, velocity], [{-squeeze(max(values, [], 3)), x, z}, velocity]};
    for row = cases'
        tui.export('volume.gif', row{1}{1}, x, z, 'MediumY', y, row{1}{2:end});
        tui.export('plane.gif', row{2}{:});
        verifyEqual(testCase, bytesOf('volume.gif'), bytesOf('plane.gif'));
    end
    % Seen along x, this pyramid is a triangle with its apex at the top, and only its side of positive y is bright.
    [X, Y, Z] = support.pyramid(0:2:20, -20:10:20, -30:10:30);
    tui.export('pyramid.gif', 0.1 + 0.9 * (Y > 0), X, Z, 'Y', Y, 'Along', 'x', 'DynamicRange', 40);
    colours = played(testCase, 'pyramid.gif');
    at = @(down, across) colours(ceil(down * end), ceil(across * end), 1, 1);
    verifyEqual(testCase, [at(0.8, 0.25), at(0.8, 0.8), at(0.1, 0.9)], [0.5, 1, 0], 'AbsTol', 0.01);
end
