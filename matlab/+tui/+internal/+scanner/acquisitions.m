function [shots, buffer] = acquisitions(workspace, probe, waves, buffer, picked)
    % ACQUISITIONS  What the rows of one buffer hold, by frame and row. Each field has a row for each acquisition:
    %
    %     Receive, Event, Frame   The indices of what first wrote it.
    %     Start                   Its first row.
    %     Wave                    Its index into TW.
    %     Delays, Channels        Each element's delay in periods, or NaN; and its column of the buffer, or 0.
    %     Fired, Heard            The signs of the pulse and of the receivers' gain.
    %     Cancels                 Whether a pulse and its inverse were added in it.
    %     Fault                   Why it cannot be imaged, or ''.

    column = @tui.internal.scanner.column;
    [writes, buffer] = events(workspace, buffer, picked);
    [firings, ~, firing] = unique(writes.TX);
    [receives, ~, receive] = unique(writes.Receive);
    % An event with no transmit has the first row of these.
    silent = nnz(firings == 0);
    TX = workspace.TX(firings(firings > 0));
    [drives, wiring] = perElement(TX, 'TX', 'Apod', probe);
    drives = [zeros(silent, numel(probe.X)); drives];
    delays = [zeros(silent, numel(probe.X)); perElement(TX, 'TX', 'Delay', probe)];
    wave = [ones(silent, 1); column(TX, 'waveform', 1)];
    if ~all(ismember(wave, 1:numel(waves.Sign)))
        tui.internal.scanner.refuse('A TX.waveform names a TW that is not there. Save the whole workspace of one run.');
    end
    drives = drives .* waves.Sign(wave);
    delays(drives == 0) = NaN;
    [gains, channels] = perElement(workspace.Receive(receives), 'Receive', 'Apod', probe);
    own = silent + 1:size(drives, 1);
    tornFirings = [false(silent, 1); isTorn(TX, wiring, probe, drives(own, :) ~= 0, delays(own, :))];
    tornReceives = isTorn(workspace.Receive(receives), channels, probe, gains ~= 0);
    channels(gains == 0) = 0;
    [drives, delays, wave] = deal(drives(firing, :), delays(firing, :), wave(firing));
    [gains, channels] = deal(gains(receive, :), channels(receive, :));

    [cancels, faults] = deal(false(size(wave)), repmat({''}, size(wave)));
    for k = reshape(unique(writes.Base(writes.Base ~= (1:numel(wave))')), 1, [])
        parts = writes.Base == k;
        [drives(k, :), delays(k, :), channels(k, :), cancels(k), clash] = ...
            added(drives(parts, :), delays(parts, :), gains(parts, :), channels(parts, :));
        if clash || any(waves.Frequency(wave(parts)) ~= waves.Frequency(wave(k)))
            faults{k} = ['is added to by a Receive of other delays, frequency or elements, and such a sum has no ', ...
                         'one delay. Give each its own acqNum and mode 0, and record again.'];
        end
    end
    faults(writes.Base(tornFirings(firing) | tornReceives(receive))) = ...
        {['has an aperture, in TX or Receive, that joins elements on one channel, though their Apod or Delay ', ...
          'differ. Give each bank of elements an aperture of its own, and record again.']};
    sorted = sort(channels, 2);
    pick = 'Pick another mode with ''Mode'' or ''Receives''';
    faults(any(diff(sorted, 1, 2) == 0 & sorted(:, 2:end) > 0, 2)) = ...
        {'hears two elements of a multiplexed probe on one channel. Switch one off in its Apod, and record again.'};
    faults((any(drives > 0, 2) & any(drives < 0, 2)) | (any(gains > 0, 2) & any(gains < 0, 2))) = ...
        {['has an Apod of both signs, in TX or Receive: coded apertures are not supported. ', pick, ', or decode ', ...
          'the data and give it to tui.Imager.']};
    faults(~any(channels, 2)) = {['hears no element. ', pick, '.']};
    faults(~any(drives, 2)) = {['has no transmit; expected one TX for each. ', pick, '.']};

    records = workspace.Receive(writes.Receive);
    shots = struct('Receive', writes.Receive, 'Event', writes.Event, 'Frame', column(records, 'framenum', 1), ...
                   'Start', column(records, 'startSample', NaN), 'Wave', wave, 'Delays', delays, ...
                   'Channels', channels, 'Fired', sign(sum(drives, 2)), 'Heard', sign(sum(gains, 2)), ...
                   'Cancels', cancels, 'Fault', {faults});
    bases = unique(writes.Base);
    [~, order] = sortrows([shots.Frame(bases), shots.Start(bases)]);
    shots = tui.internal.scanner.someShots(shots, bases(order));
end

function [writes, buffer] = events(workspace, buffer, picked)
    % The events that write the buffer. Base is the one among them whose rows each adds to, or itself.
    [column, refuse] = deal(@tui.internal.scanner.column, @tui.internal.scanner.refuse);
    [receives, firings] = deal(column(workspace.Event, 'rcv', 0), column(workspace.Event, 'tx', 0));
    if ~all(ismember(receives, 0:numel(workspace.Receive)) & ismember(firings, 0:numel(workspace.TX)))
        refuse('An Event names a Receive or a TX that is not there. Save the whole workspace of one run.');
    end
    unused = setdiff(picked(:), receives(receives > 0));
    if ~isempty(unused)
        refuse('''Receives'' has %g, which no Event records. Give indices into Receive.', unused(1));
    end
    event = find(receives > 0);
    buffers = column(workspace.Receive(receives(event)), 'bufnum', 1);
    wanted = isempty(picked) | ismember(receives(event), picked);
    if isempty(buffer)
        buffer = min([buffers(wanted); Inf]);
    end
    if ~any(wanted & buffers == buffer)
        refuse('No Event records into buffer %g; the buffers in use are %s. Check ''Buffer'' and ''Receives''.', ...
               buffer, mat2str(unique(buffers(wanted))'));
    end
    [event, wanted] = deal(event(buffers == buffer), wanted(buffers == buffer));

    % Sorted by place and then by time, an accumulation follows the write that it adds to.
    records = workspace.Receive(receives(event));
    places = [column(records, 'framenum', 1), column(records, 'acqNum', NaN)];
    if any(isnan(places(:, 2)))
        places(:, 2) = column(records, 'startSample', NaN);
    end
    [places, order] = sortrows(places);
    [event, wanted, adds] = deal(event(order), wanted(order), column(records(order), 'mode', 0) ~= 0);
    begins = ~adds | [true; any(diff(places, 1, 1), 2)];
    base = cummax(begins .* (1:numel(event))');
    kept = ismember(base, base(wanted));
    k = find(kept & begins & adds, 1);
    if ~isempty(k)
        refuse(['Receive(%d).mode is 1, but no Receive of mode 0 writes its rows first, as accumulated (harmonic) ', ...
                'receives need. Set the first one''s mode to 0, and record again.'], receives(event(k)));
    end
    % A sequence may write the same rows in the same way more than once, and the last stays.
    firsts = find(kept & begins);
    [~, last] = unique([receives(event(firsts)), firings(event(firsts))], 'rows', 'last');
    kept = ismember(base, firsts(last));
    [~, base] = ismember(base(kept), find(kept));
    writes = struct('Event', event(kept), 'Receive', receives(event(kept)), 'TX', firings(event(kept)), 'Base', base);
end

function [values, channels] = perElement(records, owner, name, probe)
    % A row for each record and a column for each element, though a field may cover the aperture's elements alone.
    aperture = 1 + tui.internal.scanner.column(records, 'aperture', 0) * (size(probe.Apertures, 2) > 1);
    if ~all(ismember(aperture, 1:size(probe.Apertures, 2)))
        tui.internal.scanner.refuse('A %s.aperture is no column of Trans.HVMux.Aperture. Save one whole run.', ...
                                    owner);
    end
    channels = probe.Apertures(:, aperture)';
    values = double(channels > 0);
    if ~isfield(records, name)
        return
    end
    given = {records.(name)};
    for k = find(~cellfun('isempty', given))
        active = channels(k, :) > 0;
        if numel(given{k}) == numel(active)
            values(k, active) = given{k}(active);
        elseif numel(given{k}) == nnz(active)
            values(k, active) = given{k};
        else
            error('TUI:size', ['tui.fromVerasonics: a %s.%s has %d values; expected one for each of %d elements, ', ...
                               'or of the %d in its aperture.'], owner, name, numel(given{k}), numel(active), ...
                  nnz(active));
        end
    end
end

function torn = isTorn(records, channels, probe, varargin)
    % Whether each record asks different values of elements that its multiplexer joins, as it can the banks of a matrix.
    torn = false(numel(records), 1);
    if size(probe.Apertures, 2) == 1
        return
    end
    [sorted, order] = sort(channels, 2);
    joined = diff(sorted, 1, 2) == 0 & sorted(:, 2:end) > 0 & tui.internal.scanner.column(records, 'aperture', 0) > 0;
    for k = reshape(find(any(joined, 2)), 1, [])
        torn(k) = any(cellfun(@(values) any(joined(k, :) & abs(diff(values(k, order(k, :)))) > 1e-3), varargin));
    end
end

function [drive, delay, channel, cancels, clash] = added(drives, delays, gains, channels)
    % The one acquisition that a sum of several is, unless they CLASH.
    [delay, channel] = deal(min(delays, [], 1), max(channels, [], 1));
    clash = any(max(delays, [], 1) - delay > 1e-3) || any(any(channels > 0 & channels ~= channel));
    % Parts that differ in both apertures would pass for pairs of elements that never met.
    differ = @(on) any(any(on ~= on(1, :)));
    clash = clash || (differ(drives ~= 0) && differ(channels > 0) && ~any(sum(gains, 2) < 0));
    drive = sum(drives .* sum(gains, 2) ./ sum(gains ~= 0, 2), 1);
    % Where the linear echoes cancel, an inverted pulse leaves the second harmonic, and a weaker one the fundamental.
    cancels = false;
    if max(abs(drive)) < 0.1 * max(abs(drives(:)))
        [drive, cancels] = deal(max(abs(drives), [], 1), any(drives(:) > 0) && any(drives(:) < 0));
    end
    delay(drive == 0) = NaN;
end
