function colours = palette(caller, colours)
    % PALETTE  The rows of [red green blue] of a Colormap that is given by its name. Anything else stays as it is.

    if tui.internal.isText(colours) && ~isempty(colours)
        % Only a name from this list is ever called. Each host lacks some of them.
        names = {'gray', 'bone', 'copper', 'pink', 'hot', 'parula', 'viridis', 'turbo', 'jet', 'hsv', 'cool', ...
                 'spring', 'summer', 'autumn', 'winter'};
        names = names(cellfun(@(name) exist(name, 'file') > 0, names));
        colours = feval(tui.internal.choice([caller, ': Colormap'], colours, names), 256);
    end
end
