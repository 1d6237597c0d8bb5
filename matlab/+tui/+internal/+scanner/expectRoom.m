function expectRoom(buffer, shots)
    % EXPECTROOM  Refuse a buffer of TUI.INTERNAL.SCANNER.BUFFERSOURCE that lacks the rows or channels of some shots.

    needed = [max(max([shots.Row, shots.Later], [], 2) + shots.Kept(:, 3)) - 1, max(shots.Channels(:)), ...
              max(buffer.Frames)];
    held = [size(buffer.Data, 1), size(buffer.Data, 2), size(buffer.Data, 3)];
    if ~all(held >= needed) || ~all([shots.Row; buffer.Frames(:); shots.Kept(:)] >= 1)
        error('TUI:size', 'tui.fromVerasonics: RcvData{%d} is %s; the sequence needs at least %s. Save it whole.', ...
              buffer.Number, mat2str(size(buffer.Data)), mat2str(needed));
    end
end
