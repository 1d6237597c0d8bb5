% TUI  Ultrasound imaging through the skull. Units are SI; x runs along the array, and z into the body.
%
% Imaging
%   TUI_Main             - The call with ten inputs, for a scanner's loop.
%   tui.Imager           - A session that uploads by itself.
%   tui.batch            - Image a study of many recordings.
%   tui.sector           - The pixels of a sector.
%   tui.show             - Draw an image, with its surfaces and Doppler.
%   tui.export           - Write images as NIfTI, or as an animated GIF.
%   tui.measure          - The place and width of points, and the contrast of a region.
%
% Flow
%   tui.spectrum         - The blood's velocities over time in a gate, and their indices.
%   tui.activation       - Where the power follows a stimulus.
%   tui.localize         - Find microbubbles in filtered frames.
%   tui.track            - Link them into tracks.
%   tui.vesselMap        - Draw the tracks on a grid.
%
% Probes and data
%   tui.probe            - The geometry of a probe.
%   tui.planeWaves       - The delays of plane waves.
%   tui.divergingWaves   - The delays of diverging waves.
%   tui.focusedWaves     - The delays of focused beams, through a skull too.
%   tui.simulate         - The echoes of points and vessels under a lens and a skull.
%   tui.sample           - A recording that comes with TUI.
%   tui.read             - Open a Verasonics workspace, or a UFF, zea, PICMUS or MAT file.
%   tui.fromVerasonics   - The inputs of TUI_Main, from a Verasonics workspace.
%   tui.write            - Save channel data as a zea file.
%   tui.boneSpeed        - The bone's speed, from its head wave.
%   tui.speedFromCT      - The speed of sound in a head, from its CT.
%
% The install
%   tui.doctor           - Check it, and say how to fix it.
%   tui.build            - Compile TUI_Main.
%   tui.runExample       - Run an example.
