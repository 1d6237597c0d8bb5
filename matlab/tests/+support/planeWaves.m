function s = planeWaves(data)
    % PLANEWAVES  The type 1 scene of a plane-wave recording.

    s = support.scene(1, 'SamplingFrequency', data.fs, 'CenterFrequency', data.fc, 'StartTime', data.t0, ...
                      'WaterSoundSpeed', data.c);
    s = support.with(s, 'TransmitDelays', reshape(data.tx_delays, [], numel(data.element_x)), 'RfData', data.rf, ...
                     'ElementX', data.element_x, 'ElementZ', data.element_z);
end
