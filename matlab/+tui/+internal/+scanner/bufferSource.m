function [source, buffer] = bufferSource(workspace, number, picked)
    % BUFFERSOURCE  A receive buffer as a source of TUI.INTERNAL.SEQUENCE.SHOTLIST, with the receives that are PICKED.
    %   Its shots also have the Row and Kept of TUI.INTERNAL.SCANNER.ACQUISITIONS, and the first row of the Later half
    %   of an interleaved one. BUFFER has its Number, its Data, and the Frames that were written, oldest first.

    resource = tui.internal.field(workspace, 'Resource', struct());
    speed = double(tui.internal.field(tui.internal.field(resource, 'Parameters', struct()), 'speedOfSound', 1540));
    probe = tui.internal.scanner.transducer(workspace.Trans, speed);
    waves = tui.internal.scanner.waveforms(workspace.TW, probe.Frequency);
    [between, loops] = tui.internal.scanner.eventClock(workspace, probe.Frequency);
    [writes, number] = tui.internal.scanner.writes(workspace, number, picked, loops);
    every = tui.internal.scanner.acquisitions(workspace, writes, probe, waves);
    every = interleaved(withSettings(every, workspace.Receive, waves), probe.Frequency);

    own = oneFrame(every);
    [buffer, order] = writtenFrames(workspace, number, unique(every.Frame)', any(loops));
    events = reshape(every.Event, numel(own.Event), []);
    [own.Time, own.Stretch] = timesOf(events(:, order), between);
    [own.Delays, own.Heard] = deal(own.Delays / probe.Frequency, sign(sum(own.Gains, 2)));
    own.Start = (2 * own.Depth - waves.Peak(own.Wave)) / probe.Frequency;
    own.Samples = floor(own.Kept(:, 3) .* (1 + own.IsHalf) ./ (1 + own.IsIq));
    [own.Frequency, own.Settings] = deal(waves.Frequency(own.Wave), [own.Settings, own.Kept, own.Gains]);
    pairs = [fieldnames(own), struct2cell(own)]';
    shots = tui.internal.sequence.shotList(pairs{:});

    read = @(some, varargin) tui.internal.scanner.samples(buffer, tui.internal.sequence.someShots(shots, some), ...
                                                          varargin{:});
    source = struct('Caller', 'tui.fromVerasonics', 'Shots', shots, 'Places', [probe.X; probe.Y; probe.Z]', ...
                    'SoundSpeed', speed, 'LensDelay', probe.LensDelay, 'HidesPauses', false, 'Read', read, ...
                    'NameOf', @(shot) sprintf('Receive(%d)', shots.Receive(shot)), ...
                    'Unscheduled', 'the workspace has no SeqControl', 'HasTimes', isfield(workspace, 'SeqControl'));
    if source.HasTimes
        source.Unscheduled = 'SeqControl lacks a timeToNextAcq that can be met, or waits for a trigger or the host';
    end
end

function shots = withSettings(shots, receives, waves)
    % Each acquisition's sampling and depth, and the numbers that tell its mode and itself from others.
    [column, records] = deal(@tui.internal.scanner.column, receives(shots.Receive));
    sampling = [numbered(records, 'sampleMode'), column(records, 'decimSampleRate', NaN), ...
                column(records, 'demodFrequency', 0), column(records, 'quadDecim', 0)];
    [~, first, kind] = unique(tui.internal.sequence.kindsOf(sampling));
    forms = arrayfun(@tui.internal.scanner.sampling, records(first));
    forms = forms(kind);
    [shots.Rate, shots.Band] = deal([forms.Rate]', [forms.Band]');
    [shots.IsIq, shots.IsHalf] = deal([forms.Pairs]', [forms.IsHalf]');
    unread = ~cellfun('isempty', {forms.Fault});
    shots.Fault(unread) = {forms(unread).Fault};
    [shots.Depth, shots.Form] = deal(column(records, 'startDepth', NaN), [kind(:), waves.Shape(shots.Wave)]);
    shots.Settings = [column(records, 'TGC', 1), numbered(records, 'InputFilter')];
end

function numbers = numbered(records, name)
    % Which of the different values of a field each record has.
    numbers = ones(numel(records), 1);
    if isfield(records, name)
        given = {records.(name)};
        values = given(1);
        for k = 2:numel(given)
            numbers(k) = numbers(k - 1);
            if ~isequal(given{k}, given{k - 1})
                numbers(k) = find([cellfun(@(value) isequal(value, given{k}), values); true], 1);
                values{numbers(k), 1} = given{k};
            end
        end
    end
end

function shots = interleaved(shots, frequency)
    % Two acquisitions in a row make one. That whose transmit is a quarter period late has the earlier samples.
    shots.Later = NaN(size(shots.Row));
    halves = find(shots.IsHalf);
    unpaired = ['is interleaved, but has no partner whose TX.Delay differs by a quarter period of demodFrequency. ', ...
                'Name both halves in ''Receives'', or record in NS200BW.'];
    shots.Fault(halves) = {unpaired};
    kept = true(size(shots.Row));
    for pair = reshape(halves(1:end - mod(end, 2)), 2, [])
        lead = -diff(shots.Delays(pair, :)) / frequency * shots.Rate(pair(1));
        lead = lead(any(~isnan(shots.Delays(pair, :)), 1));
        if all(abs(abs(lead) - 1) < 0.2) && shots.Frame(pair(1)) == shots.Frame(pair(2)) && ...
            isequal(shots.Channels(pair(1), :), shots.Channels(pair(2), :))
            both = circshift(pair, double(sum(lead) < 0));
            [shots.Later(both(1)), shots.Fault{both(1)}, kept(both(2))] = deal(shots.Row(both(2)), '', false);
        end
    end
    shots = tui.internal.sequence.someShots(shots, find(kept));
end

function shots = oneFrame(shots)
    % The acquisitions of the first frame, which every other must repeat.
    kinds = tui.internal.sequence.kindsOf(shots.Row, shots.Kept, shots.Form, shots.Cancels, shots.Settings, ...
                                          shots.Depth, shots.Delays, sign(shots.Drives), shots.Channels, ...
                                          sign(shots.Gains));
    count = nnz(shots.Frame == shots.Frame(1));
    if size(unique([shots.Row(1:count), shots.Kept(1:count, 1)], 'rows'), 1) < count || ...
        ~isequal(kinds, repmat(kinds(1:count), numel(unique(shots.Frame)), 1))
        tui.internal.scanner.refuse(['The frames of the buffer differ in their transmits, settings or rows, or ', ...
                                     'several write the same rows: the sequence is mixed. Pick one mode with ', ...
                                     '''Receives''.']);
    end
    shots = tui.internal.sequence.someShots(shots, 1:count);
end

function [buffer, order] = writtenFrames(workspace, number, frames, loops)
    % ORDER counts among the FRAMES that the acquisitions go to.
    buffer = struct('Number', number, 'Data', [], 'Frames', []);
    if number <= numel(workspace.RcvData)
        buffer.Data = workspace.RcvData{number};
    end
    buffers = tui.internal.field(tui.internal.field(workspace, 'Resource', struct()), 'RcvBuffer', []);
    newest = [tui.internal.scanner.column(buffers, 'lastFrame', 0); zeros(number, 1)];
    newest = newest(number);

    % A run that stopped in its first round leaves the last frames as zeros.
    isBlank = @(frame) frame > max(newest, 0) && frame <= size(buffer.Data, 3) && ~any(any(buffer.Data(:, :, frame)));
    written = numel(frames);
    while written > 1 && isBlank(frames(written))
        written = written - 1;
    end
    if newest < 1 && loops && written == numel(frames) && written > 2
        tui.internal.warn('TUI:unknownTiming', ...
                          ['tui.fromVerasonics: the sequence loops, and Resource.RcvBuffer(%d).lastFrame is ', ...
                           'absent, so the oldest frame may be any. Save Resource after the run.'], number);
    end
    order = [find(frames(1:written) > newest), find(frames(1:written) <= newest)];
    buffer.Frames = frames(order);
end

function [time, stretch] = timesOf(events, between)
    % EVENTS are [shots, frames], oldest first. They run from the oldest frame's first to the end, and round again.
    [~, fired] = sortrows([events(:) < min(events(:, 1)), events(:)]);
    [time, stretch] = deal(zeros(size(events)));
    [time(fired), stretch(fired)] = tui.internal.sequence.clock(between(events(fired(1:end - 1)), ...
                                                                        events(fired(2:end))));
end
