function [Setup, RfData, count] = convert(workspace, options)
    % CONVERT  The Setup, with the elements in it, and the data of a Verasonics workspace, and how many frames it has.
    %   OPTIONS are those of TUI.FROMVERASONICS and TUI.INTERNAL.SEQUENCE.DESCRIBE, and whether it JudgesLens.

    [workspace, options] = deal(whole(workspace), checked(options));
    [source, buffer] = tui.internal.scanner.bufferSource(workspace, options.Buffer, options.Receives);
    lensDelay = source.LensDelay;
    source.LensDelay = lensDelay * isempty(options.LensThickness);
    [~, cycle] = tui.internal.sequence.oneMode({@() source}, options.Mode);
    [Setup, layout] = tui.internal.sequence.describe(source, cycle, options);
    [Setup.ProcessingType, count] = deal(1, layout.Count);
    if ~isempty(options.LensThickness)
        Setup = withLens(Setup, lensDelay, options);
    end

    shots = tui.internal.sequence.someShots(source.Shots, layout.Cycle);
    tui.internal.scanner.expectRoom(buffer, shots);
    isZone = shots.Kept(:, 1) > 1 | shots.Kept(:, 2) < shots.Kept(:, 3);
    if size(layout.Cycle, 2) > 1 || any(shots.IsIq | shots.IsHalf | isZone)
        RfData = tui.internal.sequence.gather(source, layout, layout.Frames);
        return
    end
    % TUI_Main reads this kind of buffer as it is, so a live loop need not copy it.
    [RfData, Setup.NumberOfSamples, Setup.AcquisitionStart] = deal(buffer.Data, shots.Samples(1), shots.Row');
    if ~isfield(Setup, 'ReceiveElements')
        Setup.ReceiveChannel = layout.Columns;
    end
    if ~isequal(buffer.Frames(layout.Frames), 1:size(RfData, 3))
        RfData = RfData(:, :, buffer.Frames(layout.Frames));
    end
end

function options = checked(options)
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

function workspace = whole(workspace)
    needs = {'Trans', {'frequency', 'units', 'ElementPos'}; 'TX', {'Apod', 'Delay'}; 'TW', {'peak'}
             'Receive', {'startDepth', 'startSample', 'endSample', 'decimSampleRate'}; 'Event', {'tx', 'rcv'}
             'RcvData', {}};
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

function Setup = withLens(Setup, delay, options)
    [Setup.ProcessingType, Setup.LenseThickness, Setup.LenseSoundSpeed] = deal(2, options.LensThickness, ...
                                                                               options.LensSoundSpeed);
    % Half the difference is one way, and that counts from a quarter of a period, as in TUI_Main.
    apart = abs(options.LensThickness / options.LensSoundSpeed - delay / 2);
    if options.JudgesLens && delay ~= 0 && apart * Setup.CenterFrequency > 0.25
        tui.internal.warn('TUI:lensMismatch', ...
                          ['tui.fromVerasonics: the lens is %.3f mm thick, but Trans.lensCorrection makes it %.3f ', ...
                           'mm at that speed, so depths may be %.2f mm out. Give that, or set ', ...
                           'Trans.lensCorrection to 0 if your lens is right.'], 1e3 * options.LensThickness, ...
                          5e2 * delay * options.LensSoundSpeed, 1e3 * apart * Setup.WaterSoundSpeed);
    end
end
