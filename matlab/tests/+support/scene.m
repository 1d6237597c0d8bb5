function s = scene(elements, varargin)
    % SCENE  The inputs of a small type 1 call on noise, as a struct. Name-value pairs go into Setup.

    s.Setup = struct('ProcessingType', 1, 'SamplingFrequency', 10e6, 'CenterFrequency', 2.5e6, ...
                     'WaterSoundSpeed', 1540, 'Backend', support.backend());
    s.MediumX = (-11:11) * 0.213e-3;
    s.MediumZ = 0.57e-3 + (0:36) * 0.31e-3;
    s.LensIndex = [];
    s.Dir = [];
    s.LensArrivalTime = [];
    s.ElementX = ((1:elements) - (elements + 1) / 2) * 0.295e-3;
    s.ElementZ = zeros(1, elements);
    s = support.with(s, varargin{:});
    transmits = elements;
    if isfield(s.Setup, 'TransmitElement')
        transmits = numel(s.Setup.TransmitElement);
    elseif isfield(s.Setup, 'TransmitDelays')
        transmits = size(s.Setup.TransmitDelays, 1);
    end
    s.RfData = support.noise([257, elements, transmits], 1);
end
