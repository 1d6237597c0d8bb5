% VERASONICS_REPLAY  Hand each frame of a saved run to VERASONICS_EXTERNAL, as VSX would. Writes verasonics_replay.png.

workspace = tui.sample('verasonics');
clear verasonics_external;
for frame = 1:size(workspace.RcvData{1}, 3)
    verasonics_external(workspace.RcvData{1}(:, :, frame), workspace, 'File', 'verasonics_replay.png');
end
clear verasonics_external;
