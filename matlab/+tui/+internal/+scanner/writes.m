function [written, buffer] = writes(workspace, buffer, picked, loops)
    % WRITES  The Events that write one buffer, with their Receive and TX, as columns. PICKED are the receives to keep.
    %   Base is the one among them whose rows each adds to, or itself. Kept is as in TUI.INTERNAL.SCANNER.ACQUISITIONS.
    %   LOOPS counts the jumps before each Event.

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
    firsts = find(begins);
    [~, last] = unique([receives(event(firsts)), firings(event(firsts))], 'rows', 'last');
    firsts = sort(firsts(last));
    records = records(order(firsts));
    rowsKept = zeros(numel(event), 3);
    rowsKept(firsts, :) = zones(column(records, 'endSample', NaN) - column(records, 'startSample', NaN) + 1, ...
                                [places(firsts, :), loops(event(firsts))]);
    kept = kept & ismember(base, firsts);
    [~, base] = ismember(base(kept), find(kept));
    written = struct('Event', event(kept), 'Receive', receives(event(kept)), 'TX', firings(event(kept)), ...
                     'Base', base, 'Kept', rowsKept(kept, :));
end

function kept = zones(lengths, places)
    % A script with several focal zones records the deepest first, and then writes shorter receives over its start.
    covers = [false; ~any(diff(places, 1, 1), 2) & diff(lengths, 1, 1) < 0];
    deepest = cummax(~covers .* (1:numel(lengths))');
    kept = [ones(size(lengths)), lengths, lengths(deepest)];
    kept(find(covers) - 1, 1) = lengths(covers) + 1;
end
