function [vessels, frames] = readVessels(given, frames, pages, rate, inVolume)
    % READVESSELS  Check the 'Vessels' of TUI.SIMULATE, and count the frames.
    %   FRAMES is NumberOfFrames or [], and PAGES those of the points. In the result Strength has a value for each
    %   frame, and Travel is how far the blood on the axis has come by then.

    check = @(varargin) tui.internal.numbers('tui.simulate', varargin{:});
    names = {'Path', 'Radius', 'Speed', 'Strength', 'Profile', 'Bubbles'};
    vessels = struct('Path', {}, 'Radius', {}, 'Travel', {}, 'Strength', {}, 'Plug', {}, 'Bubbles', {});
    if ~isempty(given) && ~(all(isfield(given, names(1:3))) && all(ismember(fieldnames(given), names)))
        error('TUI:value', 'tui.simulate: Vessels must be structs of %s. The last three may be left out.', ...
              strjoin(names, ', '));
    elseif ~isempty(given) && isempty(rate)
        error('TUI:missingField', 'tui.simulate: Vessels need ''FrameRate'', in frames per second.');
    end
    lengths = pages;
    for k = 1:numel(given)
        own = @(name, default) tui.internal.field(given(k), name, default);
        path = tui.internal.points('tui.simulate', 'a vessel''s Path', given(k).Path, tui.internal.pointForm(inVolume));
        if size(path, 1) < 2 || any(all(diff(path, 1, 1) == 0, 2))
            error('TUI:value', 'tui.simulate: a vessel''s Path must be two or more points, each apart from the last.');
        end
        vessels(k).Path = path;
        vessels(k).Radius = check('Radius', given(k).Radius, {0, 0.02, 'metres', 'Is it in millimetres?'});
        vessels(k).Travel = check('Speed', given(k).Speed, {-10, 10, 'm/s', 'Is it in mm/s?'}, Inf) / ...
            check('FrameRate', rate, 'rate');
        vessels(k).Strength = check('Strength', own('Strength', 1), {-1e9, 1e9, 'times a point''s', ''}, Inf);
        vessels(k).Plug = strcmp(tui.internal.choice('tui.simulate', own('Profile', 'parabolic'), ...
                                                     {'parabolic', 'plug'}), 'plug');
        vessels(k).Bubbles = check('Bubbles', own('Bubbles', 0), {0, 1000, 'at a time', 'Leave it out for blood.'});
        lengths = [lengths, numel(vessels(k).Travel), numel(vessels(k).Strength)]; %#ok<AGROW>
    end
    if isempty(frames)
        frames = max(lengths);
    end
    frames = check('NumberOfFrames', frames, 'count');
    odd = setdiff(lengths, [1, frames]);
    if ~isempty(odd)
        error('TUI:size', ['tui.simulate: there are %d frames, but the points, a Speed or a Strength have %d; ', ...
                           'expected one for all, or one for each.'], frames, odd(1));
    end
    for k = 1:numel(vessels)
        steps = vessels(k).Travel .* ones(1, frames);
        vessels(k).Travel = [0, cumsum((steps(1:end - 1) + steps(2:end)) / 2)];
        vessels(k).Strength = vessels(k).Strength .* ones(1, frames);
    end
end
