function [image, flow] = flatten(image, flow, along, through)
    % FLATTEN  A volume and its Doppler as one plane, [down, across], seen ALONG 1, 2 or 3 for x, y or z.
    %   It is the slice at the voxel THROUGH, or with [] the largest value on each line of sight.

    orders = [1, 3, 2; 1, 2, 3; 3, 2, 1];
    order = orders(along, :);
    if ~isempty(through)
        picked = {':', ':', ':'};
        picked{order(3)} = through(along);
        plane = @(values) permute(values(picked{:}), order);
    else
        plane = @(values) permute(max(values, [], order(3)), order);
    end
    image = plane(image);
    if ~isempty(flow.Velocity)
        if isempty(through)
            flow = strongestOnly(flow, order(3));
        end
        flow.Velocity = plane(flow.Velocity);
    end
    if ~isempty(flow.Power)
        flow.Power = plane(flow.Power);
    end
end

function flow = strongestOnly(flow, dimension)
    % The largest velocity would hide all flow towards the probe. Each line of sight keeps that of the voxel with the
    % most power, or without power the fastest.
    strength = abs(flow.Velocity);
    if ~isempty(flow.Power)
        flow.Power(isnan(flow.Velocity)) = NaN;
        strength = flow.Power;
    end
    most = strength == max(strength, [], dimension);
    flow.Velocity(~most | cumsum(most, dimension) > 1) = NaN;
end
