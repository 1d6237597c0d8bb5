function [Setup, layout] = describe(source, cycle, options)
    % DESCRIBE  The Setup, with the elements in it, of one mode of a source: see TUI.INTERNAL.SEQUENCE.SHOTLIST.
    %   OPTIONS has the Frames that are wanted, or [] for all, and the settings that the user has Given. LAYOUT is what
    %   TUI.INTERNAL.SEQUENCE.GATHER takes:
    %
    %     Cycle           The shots of a stored frame, [transmits, repeats]. Each repeat is a frame.
    %     Frames, Count   The frames that are wanted, and how many there are in all.
    %     Columns         Those of the source that are read.
    %     Turn            A factor for each transmit that makes the phase of IQ count from time 0, or 1.

    [Setup, layout] = tui.internal.sequence.timing(source, cycle, options);
    shots = tui.internal.sequence.someShots(source.Shots, layout.Cycle(:, 1));
    [Setup.ElementX, Setup.ElementZ] = deal(source.Places(:, 1)', source.Places(:, 3)');
    Setup = tui.internal.formats.withElementY(Setup, source.Places(:, 2), size(source.Places, 1));
    Setup.SamplingFrequency = shots.Rate(1);
    if ~isempty(source.SoundSpeed)
        Setup.WaterSoundSpeed = source.SoundSpeed;
    end
    Setup = withTransmits(Setup, shots, source.LensDelay);
    [Setup, layout.Columns] = withReceivers(Setup, shots.Channels);
    layout.Turn = 1;
    if shots.IsIq(1)
        Setup.DemodulationFrequency = shots.Band(1);
        layout.Turn = exp(-2i * pi * shots.Band(1) * reshape(Setup.StartTime(:) - shots.Lead, 1, 1, []));
    end
    echoes = @() tui.internal.sequence.gather(source, layout, layout.Frames(1));
    Setup = tui.internal.sequence.withPulses(Setup, shots, echoes, options.Given, source.Caller);
end

function Setup = withTransmits(Setup, shots, lensDelay)
    [firing, starts] = deal(~isnan(shots.Delays), shots.Start' - lensDelay);
    if all(sum(firing, 2) == 1)
        % Single elements have no delays, so each one's goes into its StartTime.
        Setup.TransmitElement = (1:size(firing, 2)) * double(firing');
        starts = starts - min(shots.Delays, [], 2)';
    else
        Setup.TransmitDelays = shots.Delays;
    end
    Setup.StartTime = starts;
    if max(starts) - min(starts) < 1e-11
        Setup.StartTime = starts(1);
    end
    if lensDelay ~= 0
        Setup.LensCorrection = [lensDelay, min(Setup.StartTime)];
    end
end

function [Setup, columns] = withReceivers(Setup, channels)
    % Where every element always has the same column, the columns are put in the elements' order.
    columns = channels(1, :);
    if ~all(columns) || any(any(channels ~= columns))
        columns = 1:max(channels(:));
        [transmit, element, channel] = find(channels);
        Setup.ReceiveElements = accumarray([transmit(:), channel(:)], element(:), [size(channels, 1), numel(columns)]);
    end
end
