function items = asUff(data, places, waves, varargin)
    % ASUFF  The items of SUPPORT.WRITEHDF5 for a uff.channel_data, with the settings that name-value pairs give.
    %   PLACES has the elements' rows [x y z]. Each of WAVES is a cell of pairs too, in which three values under
    %   'source' or an 'origin' are a point's x, y and z.

    items = [{'channel_data@class', 'uff.channel_data', 0
              'channel_data/probe/geometry', [places, zeros(size(places, 1), 4)], 2}; named('channel_data/', varargin)];
    if isreal(data)
        items(end + 1, :) = {'channel_data/data', data, 4};
    else
        items = [items; {'channel_data/data/real', real(data), 4; 'channel_data/data/imag', imag(data), 4}];
    end
    for k = 1:numel(waves)
        items = [items; named(sprintf('channel_data/sequence/sequence_%04d/', k), waves{k})]; %#ok<AGROW>
    end
end

function items = named(group, pairs)
    items = cell(0, 3);
    for pair = reshape(pairs, 2, [])
        [path, values] = deal([group, pair{1}], pair{2});
        if ~isempty(regexp(path, '(source|origin)$', 'once'))
            point = {'distance', norm(values), 'azimuth', atan2(values(1), values(3)), ...
                     'elevation', atan2(values(2), hypot(values(1), values(3)))};
            items = [items; named([path, '/'], point)]; %#ok<AGROW>
        elseif ischar(values)
            items(end + 1, :) = {path, values, 0}; %#ok<AGROW>
        else
            items(end + 1, :) = {path, values(:), double(~isscalar(values))}; %#ok<AGROW>
        end
    end
end
