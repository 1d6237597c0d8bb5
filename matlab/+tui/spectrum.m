function s = spectrum(frames, x, z, gate, varargin)
    % SPECTRUM  The blood's velocities over time in a gate, as in a transcranial Doppler exam.
    %   s = TUI.SPECTRUM(frames, x, z, gate, 'FrameRate', rate, 'Fc', frequency) takes complex frames, [Nz, Nx, frames],
    %   as OutputType 'filtered' gives them, on their axes or list of pixels. gate is [x z radius] in metres. It should
    %   hold one vessel, with its middle. The other names are
    %
    %     'SoundSpeed'     m/s   That of the blood. Default 1540.
    %     'Angle'          rad   Between the beam and the vessel. Velocities are divided by its cosine. Default 0.
    %                            Or Info.Angle of the OutputType 'vector' on these pixels, whose mean in the gate is
    %                            taken.
    %     'WindowLength'   s     Each spectrum is of this time, and a quarter of it after the last. Default 16e-3, or
    %                            16 frames if that is more. The Envelope of slow blood takes up to 52e-3.
    %     'MediumY'        m     The third axis of volumes, [Nz, Nx, Ny, frames], or the third array of a list of
    %                            voxels; also spelt 'Y'. gate is then a ball, [x y z radius].
    %
    %   Velocities are in m/s, and positive away from the probe. s has
    %
    %     Time               A row: the middle of each window, in seconds from the first frame.
    %     Velocity           A column. If the flow runs one way, most of its span lies on that side of 0.
    %     Power              [Velocity, Time]: each column adds up to the mean power of the gate's pixels.
    %     Envelope           The speed of the fastest blood at each Time. A spectrum reaches further, since blood
    %                        crosses a pixel in a short time; that broadening is measured and left out.
    %     Measured           False at each Time in a gap of the signal. The mean beat fills the Envelope there.
    %     PeakSystolic       The Envelope's peak, as a mean over the beats.
    %     EndDiastolic       Its value just before it rises. If the flow has reversed, its sign is the other one.
    %     MinimumDiastolic   Its least value in the beat, which shows a reversal that is over by the end of diastole.
    %     MeanVelocity       Its mean over whole beats.
    %     PulsatilityIndex   (PeakSystolic - EndDiastolic) / MeanVelocity.
    %     ResistiveIndex     (PeakSystolic - EndDiastolic) / PeakSystolic.
    %     Beats              How many there are. With no whole beat, the indices are the Envelope's extremes and mean.
    %     EachBeat           Rows with a value for each: the Time at which it starts to rise, PeakSystolic,
    %                        EndDiastolic, MeanVelocity and the two indices. What a gap or the end hides is NaN.
    %     Angle              The one that was taken.
    %     EchoFrequency      The mean frequency of the blood's echo, which scales the velocities. Bone and a short pulse
    %                        put it under Fc. It is read from neighbouring pixels, and is Fc if they are too far apart.
    %
    %   TUI:aliased warns of flow that is too fast for the frame rate, and TUI:noFlow of a gate with no one clear flow.
    %   TUI:uncertainFlow warns that the indices may be over 10% off, since the recording is too short, or its gaps or
    %   the clutter filter have taken too much. On a gate's pixels, do not filter with 'svd'.
    %
    %   Example:
    %     time = reshape(0:3999, 1, 1, []) / 2000;
    %     depth = cumsum(0.15 + 0.05 * sin(2 * pi * 1.2 * time)) / 2000;
    %     s = tui.spectrum(exp(-4i * pi * 2.5e6 / 1540 * depth), 0, 0.03, [0, 0.03, 1e-3], 'FrameRate', 2000, ...
    %                      'Fc', 2.5e6);
    %     disp([s.PeakSystolic, s.EndDiastolic, s.PulsatilityIndex])
    %
    %   See also TUI.IMAGER, TUI.SIMULATE.

    if nargin < 4
        error('TUI:nrhs', 'tui.spectrum was given %d inputs; expected frames, x, z, a gate and named values.', nargin);
    end
    names = {'FrameRate', 'CenterFrequency', 'SoundSpeed', 'Angle', 'WindowLength'};
    options = tui.internal.optionsWithY('tui.spectrum', names, varargin);
    s = tui.internal.inParts('tui.spectrum', 'spectrum', 'frames', frames, {'x', x, 'z', z, 'gate', gate}, options);
end
