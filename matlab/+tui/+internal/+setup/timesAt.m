function [times, weights] = timesAt(Setup, g, points)
    % TIMESAT  The one-way times and weights from the elements to rows [x z] or [x y z], as [points, elements].
    %   Setup and G are what TUI.INTERNAL.SETUP.SPLIT gives. The module finds them with no data, in a session of its
    %   own, on the CPU, whose rays are those of a GPU.

    if isfield(Setup, 'TravelTimes') && isequal(Setup.ProcessingType, 3)
        error('TUI:value', ['imager.travelTimes: this imager has TravelTimes, which are known at its pixels ', ...
                            'alone; expected a medium to find times in. Interpolate your own times.']);
    end
    % One element fires, and hears two samples of silence.
    ofEchoes = {'TransmitDelays', 'NumberOfTransmitter', 'NumberOfSamples', 'ReceiveChannel', 'AcquisitionStart', ...
                'ReceiveElements', 'NumberOfReceiver', 'TransmitGain', 'StartTime', 'LensCorrection', ...
                'Bandwidth', 'Keep', 'Beamformer', 'SubarrayLength', 'DiagonalLoading', 'Device', 'OutputDevice'};
    ofEchoes = [ofEchoes, tui.internal.setup.namesOf('Filter')];
    Setup = rmfield(Setup, ofEchoes(isfield(Setup, ofEchoes)));
    if isfield(Setup, 'CenterFrequency') && isnumeric(Setup.CenterFrequency)
        Setup.SamplingFrequency = 4 * double(Setup.CenterFrequency);
    end
    [Setup.TransmitElement, Setup.OutputType, Setup.TimesAt, Setup.Backend] = deal(1, 'times', points, 'cpu');
    Setup.SessionId = tui.internal.setup.newSession();
    release = onCleanup(@() TUI_Main('release', Setup.SessionId));
    [times, ~, info] = TUI_Main(1, Setup, g.MediumX, g.MediumZ, g.LensIndex, zeros(2, numel(g.ElementX), 1), [], ...
                                g.LensArrivalTime, g.ElementX, g.ElementZ);
    times = double(reshape(times, size(points, 1), []));
    weights = double(reshape(info.Weights, size(times)));
end
