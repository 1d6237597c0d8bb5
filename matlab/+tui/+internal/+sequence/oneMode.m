function [source, cycle] = oneMode(readers, wanted)
    % ONEMODE  The mode that is WANTED, or the main one, as its source and a cycle of TUI.INTERNAL.SEQUENCE.MODES.
    %   READERS has a function for each recording in a file, which gives its source. Mode k is the first of recording
    %   k, so that it is zea's track k. The further modes of mixed recordings are counted after those.

    [count, listed] = deal(numel(readers), {});
    turns = 1:count;
    if isempty(wanted) || wanted <= count
        turns = max([wanted, 1]);
    end
    for k = turns
        source = readers{k}();
        cycles = tui.internal.sequence.modes(source.Shots);
        numbers = [k, count + (1:numel(cycles) - 1)];
        count = count + numel(cycles) - 1;
        line = @(n) sprintf('%d is %d x %d transmits from %s', numbers(n), size(cycles{n}, 2), size(cycles{n}, 1), ...
                            source.NameOf(min(cycles{n}(:))));
        listed = [listed, arrayfun(line, 1:min(numel(cycles), 8 - numel(listed)), 'UniformOutput', false)]; %#ok<AGROW>
        if isempty(wanted)
            wanted = numbers(mainMode(cycles, source.Shots));
            warnOfOthers(source.Caller, wanted, count, listed, numel(readers));
        end
        if any(numbers == wanted)
            cycle = cycles{numbers == wanted};
            expectSound(source, cycle);
            return
        end
    end
    error('TUI:value', '%s: ''Mode'' is %d; expected at most %d. In a frame, %s.', source.Caller, wanted, count, ...
          strjoin(listed, '; '));
end

function main = mainMode(cycles, shots)
    % Of those that can be imaged, the one that repeats most.
    sound = cellfun(@(cycle) all(cellfun('isempty', shots.Fault(cycle(:)))), cycles);
    [~, ranks] = sortrows(-[sound; cellfun('size', cycles, 2); cellfun('prodofsize', cycles)]');
    main = ranks(1);
end

function warnOfOthers(caller, taken, count, listed, recordings)
    if count > 1
        others = repmat(sprintf(' Modes 1 to %d are the file''s recordings.', recordings), 1, recordings > 1);
        tui.internal.warn('TUI:mixedSequence', ...
                          ['%s: the sequence is mixed, and of its %d modes this is mode %d. In a frame, %s.%s ', ...
                           'Pick one with ''Mode''.'], caller, count, taken, strjoin(listed, '; '), others);
    end
end

function expectSound(source, cycle)
    shot = min(cycle(~cellfun('isempty', source.Shots.Fault(cycle(:)))));
    if ~isempty(shot)
        error('TUI:value', '%s: %s %s', source.Caller, source.NameOf(shot), source.Shots.Fault{shot});
    end
end
