function [density, speed, velocity] = vesselMap(tracks, x, z, varargin)
    % VESSELMAP  Draw the tracks of bubbles on a grid, however fine.
    %   [density, speed, velocity] = TUI.VESSELMAP(tracks, x, z) takes what TUI.TRACK gives, and a grid's axes in
    %   metres, even or not. Each map is [Nz, Nx], and 0 where no track goes:
    %
    %     density           How many tracks cross the pixel, between their frames too.
    %     speed      m/s    The mean of those tracks' speeds there.
    %     velocity   m/s    The same along z, positive away from the probe.
    %
    %   TUI.VESSELMAP(tracks, x, z, 'MediumY', y) takes tracks of [x y z], and each map is [Nz, Nx, Ny]. The name may
    %   be 'Y'. An axis of one value has no thickness, so it takes only tracks that lie in that slice.
    %
    %   The densities of several sets of tracks add up, so a long recording can go through in parts.
    %
    %   Example:
    %     frame = (1:50)';
    %     tracks = tui.track(struct('Position', [frame * 2e-5, 0.02 + frame * 1e-5], 'Frame', frame), 1000);
    %     x = (0:40) * 25e-6;  z = 0.02 + (0:20) * 25e-6;
    %     [density, speed] = tui.vesselMap(tracks, x, z);
    %
    %   See also TUI.TRACK, TUI.LOCALIZE, TUI.SHOW.

    if nargin < 3
        error('TUI:nrhs', 'tui.vesselMap was given %d inputs; expected tracks, x and z.', nargin);
    end
    options = tui.internal.optionsWithY('tui.vesselMap', {}, varargin);
    maps = tui.internal.core('tui.vesselMap', 'vesselMap', {'tracks', tracks, 'x', x, 'z', z}, options);
    [density, speed, velocity] = deal(maps.Density, maps.Speed, maps.Velocity);
end
