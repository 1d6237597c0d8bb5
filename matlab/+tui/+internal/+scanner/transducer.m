function probe = transducer(trans, speed)
    % TRANSDUCER  A Verasonics Trans in SI units. Each column of Apertures has the elements' channels, or 0 for none.
    %   The first is the connector's, and the rest are those of a multiplexer.

    refuse = @tui.internal.scanner.refuse;
    probe.Frequency = double(trans.frequency) * 1e6;
    metres = [1e-3, speed / probe.Frequency];
    metres = metres(strcmpi(trans.units, {'mm', 'wavelengths'}));
    if isempty(metres)
        refuse('Trans.units is ''%s''; expected ''mm'' or ''wavelengths''.', tui.internal.scanner.shown(trans.units));
    end
    positions = double(trans.ElementPos) * metres;
    if size(positions, 2) < 3 || isempty(positions)
        refuse('Trans.ElementPos is %s; expected a row [x, y, z] for each element. Save Trans as VSX leaves it.', ...
               tui.internal.describe(trans.ElementPos));
    end
    [probe.X, probe.Y, probe.Z] = deal(positions(:, 1)', positions(:, 2)', positions(:, 3)');
    elements = size(positions, 1);
    % The ElementPos of rings has their radii, and that of strips their middles.
    shapes = {'an annular array', 'a row-column array'};
    shape = shapes(tui.internal.scanner.column(trans, 'type', 0) == [3, 4]);
    if ~isempty(shape) && ~tui.internal.formats.isLevel(probe.Y)
        refuse(['Trans.type says that this is %s; expected elements that are small enough to be points. Give ', ...
                'its data to tui.Imager, with your own ''TravelTimes''.'], shape{1});
    end
    probe.LensDelay = 2 * double(tui.internal.field(trans, 'lensCorrection', 0)) * metres / speed;

    % VSX passes the fields that end in ES through the scanner's adapter, to make the others.
    channels = tui.internal.field(trans, 'Connector', tui.internal.field(trans, 'ConnectorES', 1:elements));
    if numel(channels) ~= elements
        refuse('Trans.Connector has %d channels for %d elements. Save Trans as VSX leaves it.', numel(channels), ...
               elements);
    end
    probe.Apertures = double(channels(:));
    multiplexer = tui.internal.field(trans, 'HVMux', []);
    if isstruct(multiplexer)
        table = tui.internal.field(multiplexer, 'Aperture', tui.internal.field(multiplexer, 'ApertureES', []));
        if size(table, 1) ~= elements
            refuse(['Trans.HVMux.Aperture is %s; expected a row for each of the multiplexed probe''s %d elements. ', ...
                    'Save Trans as VSX leaves it.'], tui.internal.describe(table), elements);
        end
        probe.Apertures = [probe.Apertures, double(table)];
    end
    if any(probe.Apertures(:) < 0 | mod(probe.Apertures(:), 1) ~= 0)
        refuse('Trans.Connector or Trans.HVMux has a channel that is no whole number. Save Trans as VSX leaves it.');
    end
end
