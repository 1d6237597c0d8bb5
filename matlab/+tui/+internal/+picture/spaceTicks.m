function ticks = spaceTicks(parent, name, before, side, apart)
    % SPACETICKS  Thin out the ticks of the axis NAME, whose length is SIDE, to APART. Both are in font sizes.
    %   Where there is room, the host's ticks are better: they follow a zoom. Ticks that are not those set BEFORE are
    %   the user's, and stay.

    ticks = NaN;
    if strcmp(get(parent, [name, 'TickMode']), 'manual') && ~isequal(get(parent, [name, 'Tick']), before)
        return
    elseif side >= 7 * apart
        set(parent, [name, 'TickMode'], 'auto');
    else
        limits = get(parent, [name, 'Lim']);
        step = tui.internal.picture.roundStep(diff(limits) * apart / side);
        ticks = step * (ceil(limits(1) / step):floor(limits(2) / step)) + 0;
        if isempty(ticks)
            ticks = mean(limits);
        end
        set(parent, [name, 'Tick'], ticks);
    end
end
