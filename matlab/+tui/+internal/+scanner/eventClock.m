function [between, loops] = eventClock(workspace, frequency)
    % EVENTCLOCK  BETWEEN(a, b) gives the seconds from each of the Events a to the next time that b runs, by SeqControl.
    %   It is NaN where the sequencer waits for something on the way, or is not told how long to take.
    %   LOOPS counts the jumps before each Event.

    column = @tui.internal.scanner.column;
    [events, controls] = deal(workspace.Event(:), tui.internal.field(workspace, 'SeqControl', struct('command', {})));
    [between, loops] = deal(@(a, b) NaN(size(a)), zeros(size(events)));
    if ~isfield(events, 'seqControl') || ~isfield(controls, 'command') || isempty(controls)
        return
    end
    [commands, values] = deal(readCommands(controls), column(controls, 'argument', NaN));
    receives = column(events, 'rcv', 0);
    fires = receives > 0 | column(events, 'tx', 0) > 0;
    echoTimes = [0; 2 * column(workspace.Receive, 'endDepth', 0) / frequency];

    % The events fall into stretches, within which all times are known. A jump leads from one's end into another.
    count = numel(events);
    [times, stretches, entries] = deal(zeros(count, 1));
    exits = NaN(2 * count + 1, 2);
    [time, stretch, slack] = deal(0, 1, 0);
    for k = 1:count
        own = double(events(k).seqControl);
        own = own(own >= 1 & own <= numel(commands));
        [kinds, numbers] = deal(commands(own), values(own));
        [entries(k), loops(k + 1)] = deal(stretch, loops(k) + any(kinds == 'j'));
        stretch = stretch + any(kinds == 'b');
        [times(k), stretches(k)] = deal(time, stretch);
        if fires(k)
            % An interval that is shorter than the echoes is missed.
            interval = max([1e-6 * numbers(kinds == 't'); 0]);
            [time, slack] = deal(time + interval, interval - echoTimes(receives(k) + 1));
        end
        slack = slack - 200e-9 * sum(numbers(kinds == 'n'));
        if any(kinds == 'a') || ((fires(k) || any(kinds == 'n')) && ~(slack > 0))
            stretch = stretch + 1;
        elseif any(kinds == 'j')
            exits(stretch, :) = [time, max(numbers(kinds == 'j'))];
            stretch = stretch + 1;
        end
    end
    exits(stretch, :) = [time, 1];
    exits(~ismember(exits(:, 2), 1:count), :) = NaN;
    between = @(a, b) reshape(seconds(a(:), b(:), times, stretches, entries, exits), size(a));
end

function kinds = readCommands(controls)
    % A letter for each: it sets a time, is a noop or a jump, holds the sequencer before or after its event, or is idle.
    names = {controls.command}';
    is = @(varargin) cellfun(@(name) any(strcmp(name, varargin)), names);
    kinds = repmat('a', size(names));
    kinds(is('transferToHost', 'returnToMatlab', 'triggerOut', 'waitForTransferComplete', 'markTransferProcessed', ...
             'setTPCProfile', 'setRcvProfile', 'loopCnt')) = 'i';
    [kinds(is('timeToNextAcq')), kinds(is('noop')), kinds(is('jump'))] = deal('t', 'n', 'j');
    kinds(is('triggerIn', 'pause')) = 'b';
    if isfield(controls, 'condition')
        kinds(strcmp({controls.condition}', 'waitForProcessing')) = 'a';
    end
end

function gaps = seconds(a, b, times, stretches, entries, exits)
    gaps = NaN(size(a));
    target = exits(stretches(a), 2);
    k = find(target <= b);
    k = k(entries(target(k)) == stretches(b(k)));
    gaps(k) = exits(stretches(a(k)), 1) - times(a(k)) + times(b(k)) - times(target(k));
    k = stretches(a) == stretches(b) & a < b;
    gaps(k) = times(b(k)) - times(a(k));
end
