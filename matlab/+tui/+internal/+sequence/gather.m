function RfData = gather(source, layout, frames)
    % GATHER  Some frames of a source as [samples, receivers, transmits, frames]. See TUI.INTERNAL.SEQUENCE.DESCRIBE.

    [transmits, repeats] = size(layout.Cycle);
    shape = [source.Shots.Samples(layout.Cycle(1)), numel(layout.Columns), transmits];
    [stored, repeat] = deal(ceil(frames / repeats), mod(frames - 1, repeats) + 1);
    % Whole stored frames are read in parts of some 16 million values, so the file is never in memory twice.
    parts = ceil(stored / ceil(2^24 / (prod(shape(1:2)) * numel(source.Shots.Start))));
    cuts = [0, find(diff(parts) | diff(stored) < 0 | diff(stored) > 1), numel(frames)];
    try
        for k = 2:numel(cuts)
            own = cuts(k - 1) + 1:cuts(k);
            [some, ~, which] = unique(repeat(own));
            part = source.Read(reshape(layout.Cycle(:, some), 1, []), stored(own(1)):stored(own(end)), layout.Columns);
            part = reshape(part, shape(1), shape(2), transmits, []);
            index = which(:)' + numel(some) * (stored(own) - stored(own(1)));
            if ~isequal(index, 1:size(part, 4))
                part = part(:, :, :, index);
            end
            if any(layout.Turn(:) ~= 1)
                part = part .* layout.Turn;
            end
            if k == 2
                RfData = part;
                RfData(:, :, :, end + 1:numel(frames)) = 0;
            else
                RfData(:, :, :, own) = part;
            end
        end
    catch problem
        if tui.internal.isOutOfMemory(problem)
            error('TUI:tooLarge', '%s: there is no room for %d frames of %s. Read fewer, with ''Frames''.', ...
                  source.Caller, numel(frames), mat2str(shape));
        end
        rethrow(problem);
    end
end
