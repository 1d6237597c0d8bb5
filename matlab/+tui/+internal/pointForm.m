function form = pointForm(inVolume)
    % POINTFORM  The form that TUI.INTERNAL.POINTS takes for a list of places, in a plane or in a volume.

    form = {2, 2, '[x z]'};
    if inVolume
        form = {3, 2, '[x y z]'};
    end
end
