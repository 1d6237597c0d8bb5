function [Setup, RfData, ElementX, ElementZ] = fromVerasonics(workspace, varargin)
    % FROMVERASONICS  Turn a Verasonics workspace into the inputs of TUI_Main.
    %   [Setup, RfData, ElementX, ElementZ] = TUI.FROMVERASONICS(workspace) takes a struct, or the name of a .mat
    %   file, with Trans, TX, TW, Receive, Event and RcvData as they are after a run, and Resource and SeqControl if
    %   it has them. Setup is of type 1, and z = 0 is the lens's outer face: StartTime has Trans.lensCorrection taken
    %   out. Setup.LensCorrection says so, and a lens that you add later does not count twice.
    %
    %   Frames come oldest first, less those that were never written, and shots that repeat become frames. Setup has
    %   the frequency that was transmitted, or twice that where inverted pulses or the echoes show a harmonic; the rate
    %   from SeqControl; and a block for each ensemble between pauses. Each focal zone of a line is a transmit.
    %
    %   A matrix or sparse probe has its y in Setup.ElementY: add Setup.MediumY for a volume. Each acquisition of a
    %   multiplexed one is a transmit, with its own row of Setup.ReceiveElements. Row-column arrays are refused.
    %
    %   TUI.FROMVERASONICS(workspace, Name, Value, ...) takes
    %
    %     'LensThickness'   m     With both, Setup is of type 2, z = 0 is at the elements, and TUI:lensMismatch warns
    %     'LensSoundSpeed'  m/s   if Trans.lensCorrection disagrees. Add Setup.BoneSoundSpeed yourself.
    %     'Buffer'                The receive buffer. Default: the first that is used.
    %     'Mode'                  Which of a mixed sequence's modes, such as B-mode and Doppler, counted in the order
    %                             of their rows. Default: the one that repeats most, and TUI:mixedSequence lists them.
    %     'Receives'              The indices into Receive that are read. Default: all.
    %
    %   For RF with one cycle in each buffer frame, RfData is the buffer as it is, and Setup has AcquisitionStart: a
    %   live loop can hand each new buffer straight to TUI_Main. Otherwise, as with focal zones, RfData is [samples,
    %   receivers, transmits, frames], and IQ for BS100BW and BS50BW.
    %
    %   This has been tested on workspaces built from published descriptions, and never on a scanner's own images.
    %
    %   Example:
    %     [Setup, RfData, ElementX, ElementZ] = tui.fromVerasonics(tui.sample('verasonics'));
    %     x = (-15:0.2:15) * 1e-3;  z = (1:0.2:48) * 1e-3;
    %     Image = TUI_Main(1, Setup, x, z, [], RfData, [], [], ElementX, ElementZ);
    %
    %   See also TUI.READ, TUI_MAIN, TUI.IMAGER.

    options = tui.internal.unset({'LensThickness', 'LensSoundSpeed', 'Buffer', 'Mode', 'Receives'});
    options = tui.internal.options('tui.fromVerasonics', options, varargin);
    options.Receives = options.Receives(:);
    variables = tui.internal.study.variables(loaded(workspace));
    recording = tui.internal.core('tui.fromVerasonics', 'fromVerasonics', variables, options);
    [ElementX, ElementZ] = deal(recording.Inputs.ElementX, recording.Inputs.ElementZ);
    Setup = rmfield(recording.Inputs, {'ElementX', 'ElementZ'});
    RfData = tui.internal.study.pickedFrames(recording);
end

function workspace = loaded(workspace)
    if tui.internal.isText(workspace)
        file = char(workspace);
        if exist(file, 'file') ~= 2 && exist([file, '.mat'], 'file') ~= 2
            error('TUI:value', 'tui.fromVerasonics: there is no file ''%s''. Check the path.', file);
        end
        workspace = tui.internal.study.loadMat(file);
    end
    if ~isstruct(workspace) || ~isscalar(workspace)
        error('TUI:class', 'tui.fromVerasonics: the workspace is a %s; expected one struct or a file''s name.', ...
              class(workspace));
    end
end
