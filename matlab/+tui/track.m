function tracks = track(found, frameRate, varargin)
    % TRACK  Link the bubbles of successive frames into tracks, and find their velocities.
    %   tracks = TUI.TRACK(found, frameRate) takes what TUI.LOCALIZE gives, or any struct of Position and Frame, and the
    %   frames per second. Each frame's bubbles go to the tracks that predict them best, by an optimal assignment.
    %   Each track learns how well it predicts, and is kept only if chance could hardly have lined its bubbles up. So
    %   slow and fast vessels need no settings of their own. tracks is a column of structs, each with a row for each of
    %   its bubbles:
    %
    %     Position    m      [x z], or [x y z] if found's is, smoothed along the track.
    %     Velocity    m/s    Along the same axes.
    %     Frame
    %     Index              Its row in found.
    %
    %   tracks = TUI.TRACK(found, frameRate, Name, Value, ...) takes
    %
    %     'MaxSpeed'    m/s      Default 2, and a new track then tries only the 32 nearest bubbles that have no track.
    %     'MaxGap'      frames   How many in a row a track may lack, up to 16. Default 2.
    %     'MinLength'   bubbles  Shorter tracks are left out. Default 8, or 5 for a track that runs 2 mm, since a fast
    %                            bubble soon leaves the image. Under 5, chance makes tracks too.
    %     'Smoothing'   bubbles  A straight line through so many gives each place and velocity. Default: enough to
    %                            bring the track's jitter under a tenth of its speed, from 5 to 51, and the line
    %                            becomes a parabola where the track clearly bends or changes its speed.
    %
    %   If under a quarter of the bubbles join a track, TUI:fewTracks warns.
    %
    %   Example:
    %     frame = (1:20)';
    %     found = struct('Position', [frame * 1e-5, 0.02 + 0 * frame], 'Frame', frame);
    %     tracks = tui.track(found, 1000);
    %     disp(mean(tracks(1).Velocity))
    %
    %   See also TUI.LOCALIZE, TUI.VESSELMAP.

    if nargin < 2
        error('TUI:nrhs', 'tui.track was given %d inputs; expected found, a frame rate and name-value pairs.', nargin);
    end
    options = tui.internal.unset({'MaxSpeed', 'MaxGap', 'MinLength', 'Smoothing'});
    options = tui.internal.options('tui.track', options, varargin);
    tracks = tui.internal.core('tui.track', 'track', {'found', found, 'frameRate', frameRate}, options);
    tracks = tracks(:);
end
