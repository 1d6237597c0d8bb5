function recording = blankRecording()
    % BLANKRECORDING  What TUI.READ and TUI.BATCH read from a file, with nothing in it yet.
    %     RfData     The data.
    %     Count      The frames in the file.
    %     IsWhole    Whether the file says all there is of how the samples were taken.
    %     Inputs     The file's settings.
    %     Guesses    For each of those that may be no setting at all, the variable that it came from.
    %     Defaults   What holds where a guess is refused.
    %     Overruled  The file's settings that the user has given too.
    %     Assumed    The names of the settings that the file lacks, where its reader knows that it should have them.
    %     Unused     The file's variables that are no setting, by their names.
    %     Notes      Sentences on the settings that cannot be used.

    recording = struct('RfData', [], 'Inputs', struct(), 'Guesses', struct(), 'Defaults', struct(), ...
                       'Overruled', struct(), 'Assumed', {cell(1, 0)}, 'Unused', struct(), ...
                       'Count', [], 'IsWhole', false, 'Notes', {cell(1, 0)});
end
