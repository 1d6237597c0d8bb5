function varargout = TUI_Main(varargin)
    % TUI_MAIN  Ultrasound imaging through the skull, in real time.
    %   [Image, ProcessingTime, Info] = TUI_MAIN(TransferDataToDevice, Setup, MediumX, MediumZ, LensIndex, ...
    %                                            RfData, Dir, LensArrivalTime, ElementX, ElementZ)
    %   makes the image [Nz, Nx, frames] of RfData. Units are SI. x runs along the array, and z into the body.
    %
    %     TransferDataToDevice   1 uploads Setup and the geometry. Any other number uses what was uploaded.
    %     MediumX, MediumZ       m    A grid's axes, strictly increasing; or two matrices that list any pixels.
    %     LensIndex                   The 0-based row of the lens surface in each column, or [].
    %     RfData                      [samples, receivers, transmits, frames]. Real is RF, and complex is IQ.
    %                                 A gpuArray is read where it lies.
    %     Dir                         Weights [Nx, Nz, elements], or [] to use AcceptanceAngle.
    %     LensArrivalTime        s    [Nx, elements] from each element to the lens surface, or [].
    %     ElementX, ElementZ     m    The centres of the elements.
    %
    %   Setup needs
    %
    %     ProcessingType              1: one speed. 2: corrected for the lens and the bone. 3: any other medium.
    %     SamplingFrequency      Hz   Also Fs.
    %     CenterFrequency        Hz   Also Fc.
    %     WaterSoundSpeed        m/s  The one speed, or that under the lens.
    %
    %   and most often has
    %
    %     StartTime              s    The time of the first sample, for all transmits or for each. Default 0.
    %     LensCorrection         s    A lens's two-way delay that is out of StartTime. It goes back in with a lens.
    %     TransmitElement             The element that each transmit fires. Default: each in turn.
    %     TransmitDelays         s    [transmits, elements], for plane, diverging and focused waves. NaN is off.
    %     TransmitGain                A factor for each transmit, such as 1 and -1 with pulse inversion. Default 1.
    %     ReceiveElements             [transmits, channels]: the element on each column of RfData, or 0 for none.
    %     ElementY, MediumY      m    A matrix array's y, and a third axis: Image is [Nz, Nx, Ny, frames].
    %     AcceptanceAngle        rad  The half-angle of each element. Default 40 degrees.
    %     OutputType                  'single', 'int32', 'complex', 'power', 'velocity', 'vector', 'filtered',
    %                                 'bubbles', 'coherence' or 'times'.
    %     OutputDevice                'gpu' returns Image as a gpuArray. Default 'cpu'. It changes with no upload.
    %     ClutterFilter               With flow: 'auto', the default, 'polynomial' or 'svd' of a ClutterOrder,
    %                                 'highpass' over a ClutterCutoff in Hz, or 'none'. It changes with no upload.
    %     ClutterOrder                Default 'auto', which chooses it from each block.
    %     MotionCorrection            'rigid' moves the frames to where the head lay in the first one, or in an earlier
    %                                 call's MotionReference. 'auto', the default, does so for flow, and 'none' never.
    %     EnsembleLength              With flow: the frames in a block, which is filtered alone. Default: all.
    %     BubbleThreshold        dB   With 'bubbles': how far over the noise one must be. The default follows the noise.
    %     FrameRate              1/s  For 'velocity', 'vector' and 'highpass'.
    %     PulseRepetitionFrequency    In its place, in 1/s. Compounding then allows for the blood's motion.
    %     Beamformer                  'das', 'cf', 'dmas' or 'mv'. Default 'das'.
    %     Keep                        'transmits' or 'receivers' are not summed: Image is [Nz, Nx, kept, frames].
    %     LenseThickness         m    Type 2.
    %     LenseSoundSpeed        m/s  Type 2, with a lens.
    %     BoneSoundSpeed         m/s  Type 2, with a bone: one speed, or [across along].
    %     Refine                      Type 2. Measures the aberration that porous bone leaves, and corrects it: true,
    %                                 false, or 'auto', the default, where the inner surface is missing or in doubt.
    %     RefineFrom                  'tissue', 'flow', or 'auto', the default, which tries flow for a flow output.
    %     RemoveReverberation         Type 2, with a bone. Subtracts the echoes that bounced between the probe, the
    %                                 scalp and the skull. Default false.
    %     BrainSoundSpeed        m/s  Type 2. Default: WaterSoundSpeed.
    %     SoundSpeedMap               Type 3. A struct of X, Z and Speed, [numel(Z), numel(X)].
    %     TravelTimes            s    Type 3, in place of a map. One way, [Nz, Nx, elements].
    %
    %   Info.Surfaces has the skull's surfaces in each frame. Its Doubt is empty, or says why not to trust them.
    %   Info.Quality has the bone's Thickness and Tilt, and the brain's Coherence and Penetration, for placing a probe.
    %   Info.Reverberation has the Depth down to which the image is mostly reverberation, and the dB that were Removed.
    %   Info.Motion has the head's [x z angle] in each frame, and Info.ClutterOrder the filter's order in each block.
    %   With 'bubbles', Image is the power, and Info.Bubbles is what TUI.LOCALIZE finds in the 'filtered' frames.
    %   docs/reference/call.md lists every field and output, and messages.md beside it every error and warning.
    %
    %   TUI_MAIN('status') returns the sessions and their memory. TUI_MAIN('release') frees every session, and
    %   TUI_MAIN('release', id) frees one. CLEAR TUI_Main frees everything. TUI_MAIN('devices') lists the GPUs.
    %
    %   Example:
    %     d = tui.sample('skull_curved');
    %     Setup = struct('ProcessingType', 2, 'Fs', d.fs, 'Fc', d.fc, 'StartTime', d.t0, 'WaterSoundSpeed', 1560, ...
    %                    'LenseThickness', 1.3e-3, 'LenseSoundSpeed', 970, 'BoneSoundSpeed', 3200);
    %     x = (-14:0.2:14) * 1e-3;  z = (0:0.2:48) * 1e-3;
    %     Image = TUI_Main(1, Setup, x, z, [], d.rf, [], [], d.element_x, d.element_z);
    %
    %   See also TUI.IMAGER, TUI.DOCTOR, TUI.READ, TUI.FROMVERASONICS, TUI.BONESPEED.

    % The host prefers the MEX file beside this one, so this runs only when there is none.
    error('TUI:notBuilt', ['TUI_Main.%s has not been built. Run tui.build, which needs Rust, ', ...
                           'or scripts/build in the project''s folder.'], mexext());
end
