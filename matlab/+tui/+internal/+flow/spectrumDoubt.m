function [id, reason] = spectrumDoubt(trace, turns, pulse)
    % SPECTRUMDOUBT  Why not to trust a spectrum's envelope and indices: the warning's ID and its REASON, or ''.
    %   TRACE is from FASTESTBLOOD, TURNS from GAPSORREST, and PULSE from BEATS.

    isHeard = trace.isHeard & ~isnan(turns);
    usual = @(values) median([values(isHeard), zeros(1, ~any(isHeard))]);
    [peak, foot, average] = deal(abs(pulse.values(1)), abs(pulse.values(2)), abs(pulse.values(3)));
    % An error of scale is common to all the speeds. It comes from the vessel's profile, and from too few speckles.
    % Each has a frequency of its own, within the broadening, and lasts for as many cycles as that is narrow.
    % Steady flow averages the same speckles for its speed as for the echo's frequency, which cancels half of the error.
    cycles = trace.step * sum(abs(turns(isHeard))) * (1 + 3 * isempty(pulse.each));
    scale = hypot(0.2 * trace.spread, sqrt(min(trace.broadening, 2 * trace.speckle.broadening) / max(cycles, 1)));
    errors = hypot(pulse.errors, scale * [peak, foot, average]);
    % A value near 0 is judged against the peak.
    tolerances = max(0.1 * [peak, foot, average], [0, 0.05, 0.03] * peak);

    % A gap has no echo, or far too much. An echo of the usual strength that fits no vessel is something else.
    isUnexplained = isnan(turns) & ~trace.isHeard & ~trace.isLost & ~trace.isLoud & trace.strength > 0.3;
    isFaint = mean(isHeard(~trace.isLost | all(trace.isLost))) < 0.08 || mean(isUnexplained) > 0.15 || ...
        usual(trace.gain) < 0.8;
    isUneven = trace.speckle.unevenness > hypot(0.12, 1.3 * trace.speckle.chance);
    % Flow that is far too fast fills the band as noise does, or looks slow again. The speckle's own motion shows it.
    isAliased = (peak > 0.5 && nnz(isHeard & abs(turns) > 0.5) > trace.span) || ...
        (~isUneven && trace.speckle.travel > max(0.4, 1.3 * peak * ~isFaint));

    % Tissue either drowns the blood, or is so strong that it is followed in its place.
    resolved = peak * numel(trace.window);
    isTissue = mean(trace.isLoud & trace.slow > trace.blood) > 0.35 || ...
        (~isFaint && (resolved < 2.5 || (resolved < 6 && trace.faster > 5 && numel(turns) > 20)));

    id = 'TUI:noFlow';
    if isTissue
        reason = 'most of the gate''s echo hardly moves. Filter the clutter, or give slow blood a longer WindowLength';
    elseif isAliased || (peak > 0.5 && ~isFaint)
        [id, reason] = deal('TUI:aliased', '');
    elseif isFaint
        reason = 'no one vessel stands clear of the noise. Check the gate and the frame rate';
    elseif trace.vein > 0.3 * usual(trace.blood) || trace.excess > 1.65
        reason = 'the gate holds a second flow, or moving tissue. Move it, or make it smaller';
    else
        id = 'TUI:uncertainFlow';
        if isUneven
            reason = ['part of the blood''s echo is missing from its speckle. ClutterFilter ''svd'' does that, on ', ...
                      'few pixels or at too high an order. Use ''highpass'' or ''polynomial'''];
        elseif ~isempty(pulse.doubt)
            reason = [pulse.doubt, '. Record more beats'];
        elseif foot < 1.3 * trace.limit && 0.7 * trace.limit > 0.11 * peak
            reason = ['the diastolic flow is too slow to be measured. Lower the ClutterCutoff, or give a ', ...
                      'longer WindowLength'];
        elseif any(errors > tolerances / 2)
            reason = 'the recording is too short to fix them within a tenth. Record more beats';
        else
            [id, reason] = deal('');
        end
    end
end
