function r = read(file, varargin)
    % READ  Open a recording: a Verasonics workspace, a UFF, zea or PICMUS file, or a plain MAT file.
    %   r = TUI.READ(file) has
    %
    %     Setup               Of type 1 and ready to use, unless the file has a Setup of its own that says otherwise.
    %     RfData              The frames, as that Setup describes them.
    %     ElementX, ElementZ  m
    %     ElementY            m, if the elements differ in y, as those of a matrix do. Setup has it too.
    %     FramesInFile        How many there are to read.
    %
    %   r serves as a probe, and brings its Setup along: TUI.IMAGER(r, x, z) needs nothing more, and with
    %   'MediumY', y it images a volume. TUI:assumed warns of elements that would mislead, such as a row along y.
    %
    %   TUI.READ(file, Name, Value, ...) takes
    %
    %     'Frames'     The frames to read, such as 101:200. Default: all. From an HDF5 file no others are loaded.
    %     'Mode'       Which of several recordings, from 1: a zea track, a UFF object, or a mode of a mixed sequence.
    %     'Buffer', 'Receives'   As for TUI.FROMVERASONICS.
    %
    %   and any setting of TUI.IMAGER, such as 'Fs' or 'LensThickness', which wins over the file's. [] removes one.
    %
    %   A plain MAT file has the data in RfData, rf or iq, and its settings in a struct Setup or in variables that are
    %   named like its fields. If a default stands in for the start time, a speed or the demodulation frequency,
    %   TUI:unusedField names the variables that were not used. In the other formats, shots that repeat become frames.
    %   A file that cannot be read raises TUI:file, with the cause.
    %
    %   Example:
    %     d = tui.sample('no_bone');  file = [tempname(), '.mat'];
    %     save(file, '-struct', 'd', 'rf', 'fs', 'fc', 't0', 'element_x', 'element_z', 'tx_element', '-v7');
    %     r = tui.read(file);
    %     imager = tui.Imager(r, (-14:0.2:14) * 1e-3, (0:0.2:48) * 1e-3);
    %     image = imager.reconstruct(r.RfData);
    %
    %   See also TUI.IMAGER, TUI.BATCH, TUI.FROMVERASONICS, TUI.EXPORT.

    if nargin < 1
        error('TUI:nrhs', 'tui.read was given no input; expected a file''s name.');
    elseif ~tui.internal.isText(file)
        error('TUI:class', 'tui.read: the file is %s; expected a name.', tui.internal.describe(file));
    end
    options = tui.internal.unset({'Frames', 'Mode', 'Buffer', 'Receives'});
    [inputs, options] = tui.internal.setup.settings('tui.read', struct(), varargin, options);
    options.Receives = options.Receives(:);
    job = struct('Inputs', inputs, 'Probe', struct(), 'Removed', ...
                 {tui.internal.setup.removed('tui.read', varargin, options)});
    recording = tui.internal.study.loadRecording('tui.read', char(file), job, options);
    if ~isempty(recording.Notes)
        tui.internal.warn('TUI:unusedField', '%s: %s', char(file), recording.Notes);
    end
    [Setup, geometry] = tui.internal.setup.split(recording.Inputs);
    r = struct('Setup', Setup, 'RfData', {recording.Rf}, 'ElementX', reshape(geometry.ElementX, 1, []), ...
               'ElementZ', reshape(geometry.ElementZ, 1, []), 'FramesInFile', recording.FramesInFile);
    if recording.HasY
        r.ElementY = reshape(Setup.ElementY, 1, []);
    end
end
