function [time, stretch] = clock(gaps)
    % CLOCK  When each shot was fired, from the seconds between one and the next, with NaN for a wait of any length.
    %   Both are columns. Two times can be compared only if they are of one stretch, and the stretches count upwards.

    waits = ~(gaps(:) > 0 & gaps(:) < Inf);
    gaps(waits) = 0;
    [time, stretch] = deal(cumsum([0; gaps(:)]), cumsum([1; waits]));
end
