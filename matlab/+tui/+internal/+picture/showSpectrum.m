function h = showSpectrum(picture, options)
    % SHOWSPECTRUM  Draw the module's PICTURE of a Doppler spectrum.

    state = tui.internal.picture.lastDrawn(options.Parent, 'spectrum');
    if isempty(state)
        state = emptyPicture(tui.internal.picture.emptyAxes(options.Parent));
    end
    [h, time, speed] = deal(state.handles, picture.Time([1, end]), picture.Speed([1, end]));
    set(h.Image, 'CData', picture.Shown, 'XData', time, 'YData', speed);
    set(h.Envelope, 'XData', picture.Time, 'YData', picture.Envelope);
    set(h.Axes, 'XLim', time + [-1e-3, 1e-3], 'YLim', sort(speed) + [-1e-3, 1e-3]);
    state.scale = tui.internal.picture.applyScale(h, picture, state.scale);
    if ~isempty(options.Title)
        tui.internal.picture.plainTitle(h.Axes, options.Title);
    end
    setappdata(h.Axes, 'tuiShow', state);
end

function state = emptyPicture(parent)
    h = struct('Axes', parent, 'Image', imagesc(zeros(2), 'Parent', parent));
    h.Envelope = line(NaN, NaN, 'Parent', parent, 'Color', [0, 0.8, 1], 'LineWidth', 2, 'Marker', 'none');
    set(parent, 'YDir', 'normal', 'TickDir', 'out');
    xlabel(parent, 'time (s)');
    ylabel(parent, 'towards the probe (cm/s)');
    colormap(parent, gray(256));
    h.Colorbar = colorbar(parent);
    ylabel(h.Colorbar, 'dB');
    state = struct('kind', 'spectrum', 'handles', h, 'scale', []);
end
