function shots = shotList(varargin)
    % SHOTLIST  What a reader knows of a sequence, from name-value pairs: the shots of one stored frame, in the order in
    %   which they are stored. Each field has a row for each shot. One row that is given stands for all.
    %
    %     Delays, Drives   Each element's firing time in seconds, and its weight with the sign of the pulse.
    %     Channels         The column of the data that has each element's echoes, or 0. Default: its own.
    %     Heard            The sign of the receivers' gain.
    %     Start            The time of the first sample, from when the pulse's peak leaves an element with no delay.
    %     Lead             In IQ, how long before the first sample the phase begins to count.
    %     Samples, Rate    How many samples there are, and how many to a second.
    %     Frequency        That of the pulse, or 0 if it is not known.
    %     Band, IsIq       The frequency that the scanner listened at, and whether it mixed the echoes down with it.
    %     Cancels          Whether the scanner added a pulse to its inverse.
    %     Form             Any further numbers in which two shots must agree to share a Setup.
    %     Settings         Any further numbers in which they must agree to be the same shot again.
    %     Time, Stretch    A column for each stored frame, as TUI.INTERNAL.SEQUENCE.CLOCK gives them.
    %     Fault            Why the shot cannot be imaged, as the rest of a sentence about it, or ''.
    %
    %   A reader gives the list as the Shots of a source, which also has
    %
    %     Caller           The public function that messages begin with.
    %     Places           A row [x y z] for each element.
    %     SoundSpeed       Or [] if it is not stored.
    %     LensDelay        The time there and back through the lens, which is to come out of Start.
    %     HasTimes         Whether it holds any times, so that the lack of a rate is worth a warning.
    %     Unscheduled      Why a time may not be known.
    %     HidesPauses      Whether the times would run on evenly through a pause between stored frames.
    %     NameOf(shot)     What its user calls a shot.
    %     Read(shots, frames, columns)   [samples, columns, shots, frames] of some stored frames that follow each other.

    shots = struct('Drives', 1, 'Heard', 1, 'Lead', 0, 'Cancels', false, 'Form', 0, 'Settings', 0, 'Fault', {{''}});
    for pair = reshape(varargin, 2, [])
        shots.(pair{1}) = pair{2};
    end
    [count, elements] = size(shots.Delays);
    shots.Channels = tui.internal.field(shots, 'Channels', 1:elements);
    shots = structfun(@(values) repmat(values, count / size(values, 1), 1), shots, 'UniformOutput', false);

    shots.Drives = tui.internal.sequence.tapered(shots.Drives .* ~isnan(shots.Delays));
    shots.Delays(shots.Drives == 0) = NaN;
    isSound = cellfun('isempty', shots.Fault);
    shots.Fault(isSound & any(shots.Drives > 0, 2) & any(shots.Drives < 0, 2)) = ...
        {['has an apodization of both signs: coded apertures are not supported. Pick another ''Mode'', or decode ', ...
          'the data and give it to tui.Imager.']};
    shots.Fault(isSound & ~any(shots.Channels, 2)) = {'hears no element. Pick another ''Mode''.'};
    shots.Fault(isSound & ~any(shots.Drives, 2)) = {'has no transmit, or fires no element. Pick another ''Mode''.'};
end
