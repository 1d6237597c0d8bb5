function shots = acquisitions(workspace, writes, probe, waves)
    % ACQUISITIONS  What TUI.INTERNAL.SCANNER.WRITES leave in a buffer, by frame and row. Each field has a row for each
    %   acquisition:
    %
    %     Receive, Event, Frame   The indices of what first wrote it.
    %     Row, Kept               The row of the buffer at which its place begins, and [first, last, all] of that
    %                             place's rows: which of them it still holds, and how many there are.
    %     Wave                    Its index into TW.
    %     Delays, Drives          Each element's delay in periods, or NaN, and its weight with the sign of the pulse.
    %     Channels, Gains         Each element's column of the buffer, or 0, and its gain.
    %     Cancels                 Whether a pulse and its inverse were added in it.
    %     Fault                   Why it cannot be imaged, or ''.

    [column, tapered] = deal(@tui.internal.scanner.column, @tui.internal.sequence.tapered);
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
    drives = tapered(drives) .* waves.Sign(wave);
    delays(drives == 0) = NaN;
    [gains, channels] = perElement(workspace.Receive(receives), 'Receive', 'Apod', probe);
    gains = tapered(gains);
    own = silent + 1:size(drives, 1);
    tornFirings = [false(silent, 1); isTorn(TX, wiring, probe, drives(own, :) ~= 0, delays(own, :))];
    tornReceives = isTorn(workspace.Receive(receives), channels, probe, gains ~= 0);
    channels(gains == 0) = 0;
    [drives, delays, wave] = deal(drives(firing, :), delays(firing, :), wave(firing));
    [gains, channels] = deal(gains(receive, :), channels(receive, :));

    isCoded = writes.Base(any(gains > 0, 2) & any(gains < 0, 2));
    [cancels, faults] = deal(false(size(wave)), repmat({''}, size(wave)));
    for k = reshape(unique(writes.Base(writes.Base ~= (1:numel(wave))')), 1, [])
        parts = writes.Base == k;
        [drives(k, :), delays(k, :), channels(k, :), cancels(k), clash] = ...
            added(drives(parts, :), delays(parts, :), gains(parts, :), channels(parts, :));
        % The sum's sign is now that of its drive.
        gains(k, :) = max(abs(gains(parts, :)), [], 1);
        if clash || any(waves.Frequency(wave(parts)) ~= waves.Frequency(wave(k)))
            faults{k} = ['is added to by a Receive of other delays, frequency or elements, and such a sum has no ', ...
                         'one delay. Give each its own acqNum and mode 0, and record again.'];
        end
    end
    faults(writes.Base(tornFirings(firing) | tornReceives(receive))) = ...
        {['has an aperture, in TX or Receive, that joins elements on one channel, though their Apod or Delay ', ...
          'differ. Give each bank of elements an aperture of its own, and record again.']};
    sorted = sort(channels, 2);
    faults(any(diff(sorted, 1, 2) == 0 & sorted(:, 2:end) > 0, 2)) = ...
        {'hears two elements of a multiplexed probe on one channel. Switch one off in its Apod, and record again.'};
    faults(isCoded) = {['has an Apod of both signs: coded apertures are not supported. Pick another mode with ', ...
                        '''Mode'' or ''Receives'', or decode the data and give it to tui.Imager.']};

    records = workspace.Receive(writes.Receive);
    shots = struct('Receive', writes.Receive, 'Event', writes.Event, 'Frame', column(records, 'framenum', 1), ...
                   'Row', column(records, 'startSample', NaN), 'Kept', writes.Kept, 'Wave', wave, 'Delays', delays, ...
                   'Drives', drives, 'Channels', channels, 'Gains', gains, 'Cancels', cancels, 'Fault', {faults});
    bases = unique(writes.Base);
    [~, order] = sortrows([shots.Frame(bases), shots.Row(bases)]);
    shots = tui.internal.sequence.someShots(shots, bases(order));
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
