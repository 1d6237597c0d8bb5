function [Setup, RfData, ElementX, ElementZ] = fromVerasonics(workspace, varargin)
    % FROMVERASONICS  Turn a Verasonics workspace into the inputs of TUI_Main.
    %   [Setup, RfData, ElementX, ElementZ] = TUI.FROMVERASONICS(workspace) takes a struct, or the name of a .mat
    %   file, with Trans, TX, TW, Receive, Event and RcvData as they are after a run, and Resource and SeqControl if
    %   it has them. Setup is of type 1, and z = 0 is the lens's outer face: StartTime has Trans.lensCorrection taken
    %   out. Setup.LensCorrection says so, and a lens that you add later does not count twice.
    %
    %   Frames come oldest first, less those that were never written, and shots that repeat become frames. Setup has
    %   the frequency that was transmitted, the rate from SeqControl, and a block for each ensemble between pauses.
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
    %   live loop can hand each new buffer straight to TUI_Main. Otherwise RfData is [samples, receivers, transmits,
    %   frames], and IQ for BS100BW and BS50BW.
    %
    %   This has been tested on workspaces built from published descriptions, and never on a scanner's own images.
    %
    %   Example:
    %     [Setup, RfData, ElementX, ElementZ] = tui.fromVerasonics(tui.sample('verasonics'));
    %     x = (-15:0.2:15) * 1e-3;  z = (1:0.2:48) * 1e-3;
    %     Image = TUI_Main(1, Setup, x, z, [], RfData, [], [], ElementX, ElementZ);
    %
    %   See also TUI.READ, TUI_MAIN, TUI.IMAGER.

    options = readOptions(varargin);
    workspace = readWorkspace(workspace);
    resource = tui.internal.field(workspace, 'Resource', struct());
    speed = double(tui.internal.field(tui.internal.field(resource, 'Parameters', struct()), 'speedOfSound', 1540));
    probe = tui.internal.scanner.transducer(workspace.Trans, speed);
    [ElementX, ElementZ] = deal(probe.X, probe.Z);
    waves = tui.internal.scanner.waveforms(workspace.TW, probe.Frequency);
    [shots, buffer] = tui.internal.scanner.acquisitions(workspace, probe, waves, options.Buffer, options.Receives);
    [shots, cycle] = tui.internal.scanner.oneMode(shots, workspace.Receive, waves, probe.Frequency, options.Mode);

    form = tui.internal.scanner.sampling(workspace.Receive, shots.Receive(1));
    first = cycle(:, 1);
    starts = (2 * shots.Settings(first, 1)' - waves.Peak(shots.Wave(1))) / probe.Frequency;
    Setup = struct('ProcessingType', 1, 'SamplingFrequency', form.Rate, 'CenterFrequency', [], ...
                   'WaterSoundSpeed', speed, 'StartTime', starts(1:1 + any(diff(starts)) * (end - 1)));
    Setup = tui.internal.formats.withElementY(Setup, probe.Y, numel(probe.Y));
    Setup = addPulses(Setup, shots, first, waves.Frequency(shots.Wave(1)), form);
    Setup = addTransmits(Setup, shots.Delays(first, :) / probe.Frequency);
    Setup = addLens(Setup, probe.LensDelay, options);

    receive = workspace.Receive(shots.Receive(1));
    count = double(receive.endSample) - double(receive.startSample) + 1;
    [RfData, frames] = writtenFrames(workspace, buffer, shots, count);
    events = reshape(shots.Event, numel(cycle), []);
    [Setup, cycle] = tui.internal.scanner.timing(Setup, events(:, frames), cycle, ...
                                                 tui.internal.scanner.eventClock(workspace, probe.Frequency), ...
                                                 isfield(workspace, 'SeqControl'));
    [Setup, RfData] = tui.internal.scanner.samples(Setup, RfData, shots, cycle, count, form);
    tui.internal.formats.checkLayout('tui.fromVerasonics', struct('ElementX', probe.X, 'ElementY', probe.Y));
end

function options = readOptions(pairs)
    defaults = struct('LensThickness', [], 'LensSoundSpeed', [], 'Buffer', [], 'Mode', [], 'Receives', []);
    options = tui.internal.options('tui.fromVerasonics', defaults, pairs);
    if isempty(options.LensThickness) ~= isempty(options.LensSoundSpeed)
        error('TUI:missingField', ...
              'tui.fromVerasonics: give both ''LensThickness'' and ''LensSoundSpeed'', or neither.');
    end
    thickness = {0, 0.25, 'metres', 'If it is in millimetres, multiply by 1e-3.'};
    for check = {'Buffer', 'count'; 'Mode', 'count'; 'LensThickness', thickness; 'LensSoundSpeed', 'speed'}'
        if ~isempty(options.(check{1}))
            options.(check{1}) = tui.internal.numbers('tui.fromVerasonics', check{1}, options.(check{1}), check{2});
        end
    end
    if ~isempty(options.Receives)
        options.Receives = tui.internal.numbers('tui.fromVerasonics', 'Receives', options.Receives(:), 'count', Inf);
    end
end

function workspace = readWorkspace(workspace)
    needs = {'Trans', {'frequency', 'units', 'ElementPos'}; 'TX', {'Apod', 'Delay'}; 'TW', {'peak'}
             'Receive', {'startDepth', 'startSample', 'endSample', 'decimSampleRate'}; 'Event', {'tx', 'rcv'}
             'RcvData', {}};
    if tui.internal.isText(workspace)
        file = char(workspace);
        if exist(file, 'file') ~= 2 && exist([file, '.mat'], 'file') ~= 2
            error('TUI:value', 'tui.fromVerasonics: there is no file ''%s''. Check the path.', file);
        end
        workspace = tui.internal.formats.loadMat(file);
    end
    if ~isstruct(workspace) || ~isscalar(workspace)
        error('TUI:class', 'tui.fromVerasonics: the workspace is a %s; expected one struct or a file''s name.', ...
              class(workspace));
    end
    missing = {};
    for k = 1:size(needs, 1)
        if ~isfield(workspace, needs{k, 1}) || isempty(workspace.(needs{k, 1}))
            missing{end + 1} = needs{k, 1}; %#ok<AGROW>
        elseif ~isempty(needs{k, 2}) && ~all(isfield(workspace.(needs{k, 1}), needs{k, 2}))
            absent = needs{k, 2}(~isfield(workspace.(needs{k, 1}), needs{k, 2}));
            missing = [missing, strcat([needs{k, 1}, '.'], absent)]; %#ok<AGROW>
        end
    end
    if ~isempty(missing)
        error('TUI:missingField', 'tui.fromVerasonics: the workspace lacks %s. Save it after VSX has run.', ...
              strjoin(missing, ', '));
    end
    if ~iscell(workspace.RcvData)
        workspace.RcvData = {workspace.RcvData};
    end
end

function Setup = addPulses(Setup, shots, first, transmitted, form)
    % A sequence images the second harmonic if it adds a pulse to its inverse, or if it listens there to such pairs
    % or in a narrow band. Any other may only be sampled finely.
    [fired, heard] = deal(shots.Fired(first)', shots.Heard(first)');
    isHarmonic = shots.Cancels(1) || (form.Band >= 1.5 * transmitted && (form.IsNarrow || any(diff(fired))));
    Setup.CenterFrequency = transmitted * (1 + isHarmonic);
    gains = heard .* fired.^(1 + isHarmonic);
    if any(diff(gains))
        Setup.TransmitGain = gains * gains(1);
    end
end

function Setup = addTransmits(Setup, delays)
    firing = ~isnan(delays);
    if all(sum(firing, 2) == 1) && numel(unique(delays(firing))) == 1
        Setup.TransmitElement = (1:size(firing, 2)) * double(firing');
        Setup.StartTime = Setup.StartTime - delays(find(firing, 1));
    else
        Setup.TransmitDelays = delays;
    end
end

function Setup = addLens(Setup, delay, options)
    if isempty(options.LensThickness)
        Setup.StartTime = Setup.StartTime - delay;
        if delay ~= 0
            Setup.LensCorrection = [delay, min(Setup.StartTime)];
        end
        return
    end
    [Setup.ProcessingType, Setup.LenseThickness, Setup.LenseSoundSpeed] = deal(2, options.LensThickness, ...
                                                                               options.LensSoundSpeed);
    % Half the difference is one way, and that counts from a quarter of a period, as in TUI_Main.
    apart = abs(options.LensThickness / options.LensSoundSpeed - delay / 2);
    if delay ~= 0 && apart * Setup.CenterFrequency > 0.25
        warning('TUI:lensMismatch', ['tui.fromVerasonics: the lens is %.3f mm thick, but Trans.lensCorrection ', ...
                                     'makes it %.3f mm at that speed, so depths may be %.2f mm out. Give that, or ', ...
                                     'set Trans.lensCorrection to 0 if your lens is right.'], ...
                1e3 * options.LensThickness, 5e2 * delay * options.LensSoundSpeed, 1e3 * apart * Setup.WaterSoundSpeed);
    end
end

function [RfData, order] = writtenFrames(workspace, buffer, shots, count)
    % The buffer's frames that the shots were written to, oldest first. ORDER counts among the frames of the shots.
    RfData = [];
    if buffer <= numel(workspace.RcvData)
        RfData = workspace.RcvData{buffer};
    end
    frames = unique(shots.Frame)';
    needed = [max([shots.Start; shots.Later]) + count - 1, max(shots.Channels(:)), frames(end)];
    if ~all([size(RfData, 1), size(RfData, 2), size(RfData, 3)] >= needed) || ~all([shots.Start; frames'; count] >= 1)
        error('TUI:size', 'tui.fromVerasonics: RcvData{%d} is %s; the sequence needs at least %s. Save it whole.', ...
              buffer, mat2str(size(RfData)), mat2str(needed));
    end
    buffers = tui.internal.field(tui.internal.field(workspace, 'Resource', struct()), 'RcvBuffer', []);
    newest = [tui.internal.scanner.column(buffers, 'lastFrame', 0); zeros(buffer, 1)];
    newest = newest(buffer);

    % A run that stopped in its first round leaves the last frames as zeros.
    first = {shots.Start(1) + (0:count - 1), nonzeros(shots.Channels(1, :))};
    isWritten = @(frame) frame <= newest || any(any(RfData(first{:}, frame)));
    written = numel(frames);
    while written > 1 && ~isWritten(frames(written))
        written = written - 1;
    end
    loops = isfield(workspace, 'SeqControl') && isfield(workspace.SeqControl, 'command') && ...
        any(strcmp({workspace.SeqControl.command}, 'jump'));
    if newest < 1 && loops && written == numel(frames) && written > 2
        warning('TUI:unknownTiming', ...
                ['tui.fromVerasonics: the sequence loops, and Resource.RcvBuffer(%d).lastFrame ', ...
                 'is absent, so the oldest frame may be any. Save Resource after the run.'], ...
                buffer);
    end
    order = [find(frames(1:written) > newest), find(frames(1:written) <= newest)];
    if ~isequal(frames(order), 1:size(RfData, 3))
        RfData = RfData(:, :, frames(order));
    end
end
