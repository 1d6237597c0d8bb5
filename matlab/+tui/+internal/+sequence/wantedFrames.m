function frames = wantedFrames(frames, count)
    % WANTEDFRAMES  The option 'Frames' as a row of indices into COUNT frames: all of them if it is empty.

    if isempty(frames)
        frames = 1:count;
    elseif max(frames) > count
        error('TUI:value', 'tui.read: ''Frames'' has %d; expected at most %d, the frames in the file.', max(frames), ...
              count);
    end
end
