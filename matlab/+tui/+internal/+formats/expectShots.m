function expectShots(h, path, transmits, frames)
    % EXPECTSHOTS  Refuse channel data with no shots, or with more than their times can be listed for.

    if transmits * frames == 0
        h.unfit('%s has no shots, as when a recording is stopped before its first frame', path);
    elseif transmits * frames > 2^25
        error('TUI:tooLarge', 'tui.read: %s has %d frames of %d shots; expected %d shots at most. Split the file.', ...
              path, frames, transmits, 2^25);
    end
end
