function names = acquisitionNames()
    % ACQUISITIONNAMES  The inputs that say how a recording's samples were taken and laid out.

    names = {'SamplingFrequency', 'CenterFrequency', 'StartTime', 'DemodulationFrequency', 'TransmitElement', ...
             'TransmitDelays', 'ElementX', 'ElementY', 'ElementZ', 'NumberOfSamples', 'ReceiveChannel', ...
             'AcquisitionStart', 'ReceiveElements', 'TransmitGain'};
end
