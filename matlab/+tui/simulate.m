function [rf, Setup, Surfaces, bubbles] = simulate(probe, points, varargin)
    % SIMULATE  The echoes of point scatterers, under a lens and a skull.
    %   [rf, Setup, Surfaces] = TUI.SIMULATE(probe, points, Name, Value, ...) returns single RF, [samples, receivers,
    %   transmits, frames], the Setup that images it, and the skull's true surfaces, which Setup does not hold.
    %
    %   points has a row [x z] or [x z strength] for each scatterer, in metres, and a page for each frame. x runs along
    %   the array, and z into the body. The probe, from TUI.PROBE, brings its lens. With a matrix probe or 'MediumY',
    %   the rows are [x y z] or [x y z strength]. The names are those of TUI.IMAGER:
    %
    %     'Fs'                 Hz     Default: 4 times the centre frequency.
    %     'NumberOfSamples'           Default: enough for the last echo.
    %     'StartTime', 'TransmitElement', 'TransmitDelays', and the speeds. BoneSoundSpeed has the default 3200 m/s,
    %                                 and may be [across along], with 'BoneAnisotropyShape'.
    %     'DemodulationFrequency'     With this, rf is IQ.
    %     'Surfaces'                  A skull of any shape, and with a Delay and Screens if you like. In a
    %                                 volume it may have Y, and then Z is [numel(X), numel(Y), surfaces].
    %     'SoundSpeedMap'             Any 2-D medium, in place of the lens and the skull. It sends no echo of its own.
    %
    %   and these:
    %
    %     'SkullDepth'         m      The outer surface's z at x = 0. Default: no skull.
    %     'SkullThickness'     m      Along z. Inf gives a half-space. Default 4e-3.
    %     'SkullRadius'        m      The radius of its parabola at x = 0. Inf is flat. Default 90e-3. In a
    %                                 volume, one value for both ways, or [alongX alongY].
    %     'SkullTilt'          rad    Positive is deeper towards +x. Default 0. In a volume, a second is towards +y.
    %     'SkullEcho'                 The strengths of [outer inner]. 0 is silent. Default [1 -0.6], and in a
    %                                 volume [1 -0.3].
    %     'BoneAttenuation'    dB/m   One way, at every frequency. Default 0.
    %     'PulseBandwidth'            Of the Gaussian echo at -6 dB, as a fraction of Fc. Default 0.7.
    %     'Noise'                     The rms of white noise, as a fraction of the largest sample. Default 0.
    %     'Vessels'                   Structs of flowing blood or bubbles, as below. They need 'FrameRate', and with
    %                                 them points may be []. Points that have one page stand still.
    %     'Motion'                    Moves the whole head. It has a row for each frame, as Info.Motion has:
    %                                 [x z angle], or [x y z] and three angles.
    %     'BrainMotion'               The same for what lies under the skull, on top of any 'Motion'.
    %     'NumberOfFrames'            Default: as many as the points, a motion, a Speed or a Strength have.
    %
    %   With a 'PulseRepetitionFrequency' in place of 'FrameRate', things move between a frame's firings too, and a
    %   frame's page or row is that of its middle. Surfaces and bubbles are those of the head before it moves.
    %
    %   A vessel has these fields. Speed and Strength are one value, or one for each frame.
    %
    %     Path       m     Rows [x z] or [x y z] along its axis, joined by a spline.
    %     Radius     m
    %     Speed      m/s   On the axis, from the first row to the last.
    %     Strength         That of a bubble, or of a square (in a volume, cubic) wavelength of blood. Default 1.
    %     Profile          'parabolic' (default) or 'plug'.
    %     Bubbles          With this it holds no blood, but so many bubbles at a time on average.
    %
    %   [rf, Setup, Surfaces, bubbles] = TUI.SIMULATE(...) gives their true Position and Frame, as TUI.LOCALIZE would.
    %   RAND and RANDN seed the noise, the blood and the bubbles.
    %
    %   This is a ray model with single scattering. It has no reverberation, head waves or shear waves, and no loss
    %   at the surfaces, so it flatters a real skull.
    %
    %   Example:
    %     probe = tui.probe('P4-1');
    %     delays = tui.planeWaves(probe, (-10:5:10) * pi / 180);
    %     [rf, Setup] = tui.simulate(probe, [0 25; 5 30] * 1e-3, 'SkullDepth', 6e-3, 'TransmitDelays', delays);
    %     x = (-12:0.2:12) * 1e-3;  z = (0:0.2:35) * 1e-3;
    %     imager = tui.Imager(probe, x, z, Setup);
    %     image = imager.reconstruct(rf);
    %     matrix = tui.probe(0.3e-3, [8, 8], 3e6);
    %     rf = tui.simulate(matrix, [1 -1 12] * 1e-3, 'SkullDepth', 4e-3, 'SkullTilt', [0.05, -0.1], ...
    %                       'TransmitDelays', tui.planeWaves(matrix, [0 0; 0 0.1]));
    %
    %   See also TUI.IMAGER, TUI.PROBE, TUI.MEASURE, TUI.SAMPLE.

    if nargin < 2
        error('TUI:nrhs', 'tui.simulate was given %d inputs; expected a probe, points and name-value pairs.', nargin);
    end
    probe = tui.internal.setup.probeInputs('tui.simulate', probe);
    options = tui.internal.unset({'SkullDepth', 'SkullThickness', 'SkullRadius', 'SkullTilt', 'SkullEcho', ...
                                  'BoneAttenuation', 'PulseBandwidth', 'Noise', 'Vessels', 'NumberOfFrames', ...
                                  'Motion', 'BrainMotion'});
    [inputs, options] = tui.internal.setup.settings('tui.simulate', probe, varargin, options);
    % The host's generators seed the module's, so seeding them repeats a simulation.
    if ~isempty(options.Vessels) || ~(isempty(options.Noise) || isequal(options.Noise, 0))
        options.Seeds = [rand(), randn()];
    end
    made = tui.internal.core('tui.simulate', 'simulate', {'probe', probe, 'inputs', inputs, 'points', points}, options);
    [rf, Setup, Surfaces, bubbles] = deal(made.Rf, made.Setup, made.Surfaces, made.Bubbles);
end
