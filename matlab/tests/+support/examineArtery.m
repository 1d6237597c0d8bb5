function [id, errors, s] = examineArtery(artery, varargin)
    % EXAMINEARTERY  The warning, the errors and the result of tui.spectrum on one of support.randomArtery's.
    %   Further inputs go to support.arteryFrames. ERRORS are those of [peak, end diastole, mean, PI, RI], in units of
    %   10% of the true value, so that within 1 is right.
    %
    %   A value near 0 has no such scale, so the unit is at least 5% of the peak for the end diastole, 3% of it for the
    %   mean, 0.15 for the pulsatility index and 0.05 for the resistive index. A pulsatility index grows without bound
    %   as the mean nears 0, so over 3 its inverse is judged, to 0.03.

    [frames, x, z] = support.arteryFrames(artery, varargin{:});
    [id, ~, s] = support.warned(@() tui.spectrum(frames, x, z, [0, 25e-3, 0.8e-3], 'FrameRate', artery.FrameRate, ...
                                                 'Fc', 2e6, 'Angle', artery.Angle));
    [peak, foot, average] = deal(artery.Indices(1), artery.Indices(2), artery.Indices(3));
    truth = [peak, foot, average, (peak - foot) ./ [average, peak]];
    found = [s.PeakSystolic, s.EndDiastolic, s.MeanVelocity, s.PulsatilityIndex, s.ResistiveIndex];
    errors = (found - truth) ./ max(0.1 * abs(truth), [abs(peak) * [0, 0.05, 0.03], 0.15, 0.05]);
    errors(1:3) = sign(peak) * errors(1:3);
    if abs(truth(4)) > 3
        errors(4) = (1 / truth(4) - 1 / found(4)) / 0.03;
    end
end
