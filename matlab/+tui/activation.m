function [z, fit] = activation(power, stimulus, rate, varargin)
    % ACTIVATION  Where the blood's signal follows a stimulus, as a z-score for each pixel.
    %   z = TUI.ACTIVATION(power, stimulus, rate) takes a run of power images, [Nz, Nx, blocks] or [Nz, Nx, Ny, blocks],
    %   the stimulus during each of them, and the images in a second. z has the size of one image. With no answer to the
    %   stimulus, one pixel in a thousand passes 3.1. Several stimuli are the columns of a matrix, and each has its
    %   image.
    %
    %   Each pixel is fitted with the stimulus as the blood answers it, and with a slow drift. The noise's correlation
    %   over time is measured and allowed for. A pixel that is constant, or 0 in some image, scores 0. The names are
    %
    %     'Motion'              Info.Motion, whose effect on the power is then fitted too. It has a row for each image,
    %                           or for each of their frames.
    %     'Response'            What one image of the stimulus adds to that image and to the next ones. 1 is an answer
    %                           with no delay. Default: the canonical haemodynamic response, which peaks after 5 s.
    %     'DriftCutoff'   Hz    Anything slower is drift. 0 fits none. Default 0.01.
    %
    %   [z, fit] = TUI.ACTIVATION(...) also gives
    %
    %     Change             The answer to a lasting stimulus of 1, as a fraction of each pixel's mean.
    %     Autocorrelation    That of each pixel's noise, from one image to the next.
    %     Design             The regressors as columns: the stimuli's first, then a constant, the drifts and the
    %                        motions.
    %     DegreesOfFreedom   The images, less the regressors.
    %
    %   TUI:confounded warns of a stimulus that is hardly to be told from the drift or the motion.
    %
    %   Example:
    %     stimulus = mod(0:119, 40) >= 20;
    %     power = 1 + 0.05 * randn(20, 20, 120);
    %     power(8:12, 10, :) = power(8:12, 10, :) + 0.1 * reshape(stimulus, 1, 1, []);
    %     [z, fit] = tui.activation(power, stimulus, 1, 'Response', 1);
    %     disp([nnz(z > 3.1), fit.Change(10, 10)])
    %
    %   See also TUI.IMAGER, TUI.SHOW.

    if nargin < 3
        error('TUI:nrhs', ...
              'tui.activation was given %d inputs; expected power, a stimulus, a rate and named values.', nargin);
    end
    options = tui.internal.options('tui.activation', tui.internal.unset({'Motion', 'Response', 'DriftCutoff'}), ...
                                   varargin);
    fit = tui.internal.core('tui.activation', 'activation', {'power', power, 'stimulus', stimulus, 'rate', rate}, ...
                            options);
    [z, fit] = deal(fit.Z, rmfield(fit, 'Z'));
end
