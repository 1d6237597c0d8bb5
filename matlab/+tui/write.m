function write(file, data, varargin)
    % WRITE  Save channel data as a zea file, which other tools read.
    %   TUI.WRITE(file, r) saves what TUI.READ returns. The file's name ends in .hdf5 or .h5.
    %   TUI.WRITE(file, RfData, probe, Setup) saves any data, such as that of TUI.SIMULATE.
    %
    %   Either form takes the settings of TUI.IMAGER after that, as pairs or as a struct. The file holds the samples,
    %   the elements, the transmits, the frames' times, the lens and WaterSoundSpeed. It has no place for a skull.
    %   Samples are stored as int16 if they are that, and else as single. The file is written whole or not at all.
    %
    %   Example:
    %     probe = tui.probe('P4-2v');  file = [tempname(), '.hdf5'];
    %     [rf, Setup] = tui.simulate(probe, [0, 30e-3], 'TransmitDelays', tui.planeWaves(probe, 0));
    %     tui.write(file, rf, probe, Setup);
    %     r = tui.read(file);
    %
    %   See also TUI.READ, TUI.SIMULATE, TUI.EXPORT.

    if nargin < 2 || (nargin < 3 && ~isstruct(data))
        error('TUI:nrhs', 'tui.write was given %d inputs; expected a file and a recording, or RfData and a probe.', ...
              nargin);
    elseif ~tui.internal.isText(file)
        error('TUI:class', 'tui.write: the file is %s; expected a name. It comes first.', tui.internal.describe(file));
    elseif ~isstruct(data)
        [probe, varargin] = deal(varargin{1}, varargin(2:end));
    elseif isscalar(data) && isfield(data, 'RfData')
        [probe, data] = deal(data, data.RfData);
        varargin = [{tui.internal.field(probe, 'Setup', struct())}, varargin];
    else
        error('TUI:missingField', 'tui.write: the recording has no RfData. Give what tui.read returns.');
    end
    inputs = tui.internal.setup.settings('tui.write', tui.internal.setup.probeInputs('tui.write', probe), varargin);
    tui.internal.core('tui.write', 'write', {'file', tui.internal.nameBytes(char(file)), 'inputs', inputs, 'rf', data});
end
