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
    check = @(varargin) tui.internal.numbers('tui.track', varargin{:});
    frameRate = check('frameRate', frameRate, 'rate');
    options = tui.internal.options('tui.track', struct('MaxSpeed', [], 'MaxGap', 2, 'MinLength', [], ...
                                                       'Smoothing', []), varargin);
    [shortest, shortestIfFast] = deal(8, 5);
    if ~isempty(options.MinLength)
        [shortest, shortestIfFast] = deal(max(2, check('MinLength', options.MinLength, 'count')));
    end
    if ~isempty(options.Smoothing)
        options.Smoothing = check('Smoothing', options.Smoothing, 'count');
    end
    [places, frames, order] = bubbles(found);
    [fastest, tries] = deal(2, 32);
    if ~isempty(options.MaxSpeed)
        fastest = check('MaxSpeed', options.MaxSpeed, {1e-5, 10, 'm/s', 'If it is in mm/s, divide by 1e3.'});
        tries = [];
    end
    tracks = struct('Position', cell(0, 1), 'Velocity', [], 'Frame', [], 'Index', []);
    if isempty(frames)
        return
    end

    % Even a bubble that stands still seems to move, by a share of its width.
    widths = tui.internal.field(found, 'Width', 0);
    if size(places, 2) == 3 && isnumeric(widths)
        widths = max(widths, [], 2);
    end
    width = median(check('found.Width', widths(:, 1), {0, 1, 'metres', ''}, Inf));
    firsts = TUI_Main('track', [places, frames], min(fastest / frameRate + 0.15 * width, 10), options.MaxGap, ...
                      min(shortestIfFast, numel(frames) + 5), width, tries);
    counts = accumarray(firsts, 1, size(firsts));
    runs = accumarray(firsts, tui.internal.flow.lengths(places - places(firsts, :)), size(firsts), @max);
    isLong = counts >= shortest | (counts >= shortestIfFast & runs >= 2e-3);
    kept = find(isLong(firsts));
    [~, byTrack] = sort(firsts(kept));
    [kept, counts] = deal(kept(byTrack), counts(isLong));
    if 4 * numel(kept) < numel(frames)
        warning('TUI:fewTracks', ['tui.track: only %d of %d bubbles are in a track of %d or more, at up to %.3g ', ...
                                  'm/s. Check MaxSpeed and the frame rate, or use fewer bubbles.'], ...
                numel(kept), numel(frames), shortest, fastest);
    end
    if ~isempty(kept)
        [paths, steps] = tui.internal.flow.smoothTracks(places(kept, :), frames(kept), counts, options.Smoothing);
        split = @(rows) mat2cell(rows, counts, size(rows, 2));
        tracks = struct('Position', split(paths), 'Velocity', split(steps * frameRate), ...
                        'Frame', split(frames(kept)), 'Index', split(order(kept)));
    end
end

function [places, frames, order] = bubbles(found)
    % In the order of their frames.
    if ~isscalar(found) || ~all(isfield(found, {'Position', 'Frame'}))
        error('TUI:class', 'tui.track: found is %s; expected one struct of Position and Frame, from tui.localize.', ...
              tui.internal.describe(found));
    end
    [places, frames, order] = deal(zeros(0, 2), [], []);
    if ~isempty(found.Position) || ~isempty(found.Frame)
        places = tui.internal.flow.positions('tui.track', 'found.Position', found.Position);
        unit = {0, 1e14, '', 'Count the frames.'};
        [frames, order] = sort(tui.internal.numbers('tui.track', 'found.Frame', found.Frame, unit, size(places, 1))');
        places = places(order, :);
    end
end
