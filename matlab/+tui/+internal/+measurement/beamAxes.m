function directions = beamAxes(place, apex)
    % BEAMAXES  Unit rows across and along the beam from APEX to PLACE. With no apex, the beam runs along z.
    %   Rows [x z] give two. Rows [x y z] give three, which are right-handed, and of which the first has no y.

    along = [zeros(1, numel(place) - 1), 1];
    if ~isempty(apex) && any(place ~= apex)
        along = (place - apex) / norm(place - apex);
    end
    if numel(place) == 2
        directions = [along(2), -along(1); along];
    else
        across = [1, 0, 0];
        if any(along([1, 3]))
            across = [along(3), 0, -along(1)] / norm(along([1, 3]));
        end
        directions = [across; cross(along, across); along];
    end
end
