function sweep_memory(steps)
    % SWEEP_MEMORY  Make each kind of output with less and less memory to spare. Octave on Linux only.
    %   Each call must give the whole result, or TUI:tooLarge with the earlier session as it was. The caps fall by a
    %   factor of 2 in STEPS steps. It needs matlab/tests and build/neighbour on the path.

    if nargin < 1
        steps = 2;
    end
    small = support.layered(3);
    kept = support.call(small);
    pixels = {'MediumX', (-32:31) * 0.1e-3, 'MediumZ', (1:128) * 0.05e-3};
    waves = @(frames, varargin) support.with(support.scene(2, 'TransmitElement', 1, varargin{:}), 'RfData', ...
                                             single(support.noise([100, 2, 1, frames], 2)));
    [many, layered] = deal(waves(1000, pixels{:}), support.layered(64, 'TransmitElement', 1, pixels{:}));
    layered.RfData = repmat(layered.RfData, 1, 1, 1, 8);
    map = struct('X', 0, 'Z', 0, 'Speed', 1540);
    % Each has what its refusal must name, once there is room for all that is small.
    cases = {many, 'the image'
             support.with(many, 'OutputType', 'int32'), 'the image'
             support.with(many, 'OutputType', 'complex'), 'the image'
             support.with(many, 'OutputType', 'complex', 'RfData', 0 * many.RfData), 'the image'
             support.with(many, 'OutputType', 'coherence'), 'the image'
             support.with(many, 'OutputType', 'power'), 'the Doppler ensemble'
             support.with(many, 'OutputType', 'bubbles'), ''
             support.with(many, 'OutputType', 'velocity', 'FrameRate', 1e3), 'the Doppler ensemble'
             waves(500 + 650 * (steps > 2), 'OutputType', 'power', 'ClutterFilter', 'svd', 'MediumX', 0), 'the SVD'
             support.with(layered, 'OutputType', 'times'), 'the image'
             support.with(layered, 'Keep', 'receivers', 'OutputType', 'complex'), 'the image'
             support.with(support.scene(256, 'TransmitElement', 1, pixels{:}), 'Beamformer', 'cf'), 'travel times'
             support.layered(96, 'TransmitElement', 1, 'MediumX', 0, 'CenterFrequency', 7.5e6, ...
                             'SamplingFrequency', 30e6, 'Surfaces', []), 'the surface search'
             support.scene(2, 'ProcessingType', 3, 'SoundSpeedMap', map, 'MediumX', [-0.04, 0.04], ...
                           'MediumZ', 0.12), 'mesh'
             support.with(waves(2), 'RfData', complex(zeros(2^19, 2, 1, 2), 1), 'MediumX', 0), ''
             support.with(small, 'RfData', repmat(small.RfData(1:8, :, :), 1, 1, 1, 5000), 'MediumX', 0, ...
                          'MediumZ', 1e-3), 'Info'};
    for k = 1:size(cases, 1)
        [s, culprit] = cases{k, :};
        expected = support.call(s);
        [made, refused] = deal(0);
        for spare = 2.^(20:1 / steps:30)
            support.call(small);
            [image, problem] = attempt(s, spare);
            if isempty(problem)
                assert(isequal(image, expected), 'case %d differs with %g bytes to spare', k, spare);
                made = made + 1;
                if 2 * made >= steps
                    break
                end
                continue
            end
            assert(strcmp(problem.identifier, 'TUI:tooLarge'), 'case %d, %g bytes: %s', k, spare, problem.message);
            assert(isequal(support.frame(small.RfData), kept), 'case %d harmed the session', k);
            assert(isempty(culprit) || spare < 16e6 || ~isempty(strfind(problem.message, culprit)), ...
                   'case %d, %g bytes: %s', k, spare, problem.message);
            [refused, message] = deal(refused + 1, problem.message);
        end
        assert(made > 0 && refused > 0, 'case %d was made %d times and refused %d', k, made, refused);
        fprintf('%2d: refused %d times, last with: %s\n', k, refused, message);
    end
end

function [image, problem] = attempt(s, spare)
    [image, problem] = deal([]);
    neighbour('cap', spare);
    try
        [image, ~, ~] = TUI_Main(1, s.Setup, s.MediumX, s.MediumZ, [], s.RfData, [], [], s.ElementX, s.ElementZ);
    catch caught
        problem = caught;
    end
    neighbour('cap', Inf);
end
