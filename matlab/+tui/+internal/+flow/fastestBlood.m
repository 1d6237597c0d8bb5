function trace = fastestBlood(samples, count, longest, speckleOf)
    % FASTESTBLOOD  The frequency of the fastest blood over time, in turns from frame to frame.
    %   SAMPLES is [frames, pixels]. The windows are COUNT frames long, or up to LONGEST if the blood is slow. SPECKLEOF
    %   gives SPECKLE's result for the frames that its first input marks, above the frequency that is its second.
    %   TRACE has the fields of FOLLOW and BLOODSPECTRA, and
    %
    %     speckle      That of the frames in which the blood is fast.
    %     broadening   The standard deviation of one speed's spectrum over its mean.
    %     spread       The standard deviation of the speeds' scale, over the kinds of vessel that fit.
    %
    %   The edge of a spectrum is not the fastest blood: each speed is broadened, by a share of itself that depends on
    %   the pulse and the aperture. So the spectra are matched to those of a vessel, whose profile and broadening hold
    %   for the whole recording, and whose top speed is free in each window.

    % A first pass tells how fast the blood is, and so which window and band suit it.
    rough = roughly(tui.internal.flow.bloodSpectra(samples, count, floor(count / 2), [0, 0.5]), ...
                    trialsOf(1.2, count), 0.5);
    speeds = sort([abs(rough.turns(rough.isHeard)), 1 / count]);
    [peak, reach] = deal(speeds(ceil(0.97 * end)), 1.5 * speeds(end) + 2 / count);
    longer = max(count, min(longest, round(20 / peak)));
    % What is far slower than the diastole says little of the fastest blood, and may be tissue.
    band = [min(0.05, 0.3 * speeds(ceil(0.03 * end))), 1.4 * reach];
    spectra = tui.internal.flow.bloodSpectra(samples, longer, floor(max(count / 4, longer / 8)), band);
    % Once the flow fills much of the band, it may be the alias of a faster one.
    if reach > 0.35
        reach = 1.2;
    end
    trials = trialsOf(reach, longer);
    rough = roughly(spectra, trials, peak);

    % The clutter filter takes the low frequencies out of slow blood's echo, so only fast blood is asked about that.
    isNearClutter = conv(double(rough.isLoud), ones(1, 2 * round(spectra.span / 2) + 1), 'same') > 0;
    speeds = abs(rough.turns) .* (rough.isHeard & ~isNearClutter);
    edge = max(spectra.limit, 0.1 * min(peak, 0.5));
    isFast = speeds >= min(5 * edge, 0.7 * max(speeds)) | mean(rough.isHeard) < 0.1;
    isFastFrame = interp1([-1, spectra.middles, size(samples, 1)], double(isFast([1, 1:end, end])), ...
                          0:size(samples, 1) - 1) > 0.49;
    speckle = speckleOf(isFastFrame, edge);
    sweeps = sweepsOf(rough, spectra);
    vessel = tui.internal.flow.likeliestVessel(spectra, trials, rough.turns, isFast, sweeps, speckle);

    trace = tui.internal.flow.follow(spectra, trials, vessel.profile, hypot(vessel.broadening, sweeps), peak);
    trace.turns = vessel.scale * trace.turns;
    [trace.speckle, trace.broadening, trace.spread] = deal(speckle, vessel.broadening, vessel.spread);
    for name = fieldnames(spectra)'
        trace.(name{1}) = spectra.(name{1});
    end
end

function trace = roughly(spectra, trials, peak)
    % With a parabola or a plug, whichever is the better, and a usual broadening.
    profiles = tui.internal.flow.vesselProfiles();
    models = tui.internal.flow.vesselSpectra(spectra, profiles(:, [1, end]), 0.12, trials);
    costs = tui.internal.flow.whittle(models(:, :), spectra.data(:, 1:ceil(end / 60):end));
    isPlug = sum(min(costs(end / 2 + 1:end, :), [], 1)) < 0.8 * sum(min(costs(1:end / 2, :), [], 1));
    trace = tui.internal.flow.follow(spectra, trials, profiles(:, max(1, isPlug * end)), 0.12, peak);
end

function trials = trialsOf(reach, count)
    % Top speeds either way, a quarter of a window's resolution apart, or 2% of themselves where that is more.
    trials = sinh(0.02 * (1:asinh(reach * count / 12) / 0.02)) * 12 / count;
    trials = [-fliplr(trials), 0, trials];
end

function sweeps = sweepsOf(trace, spectra)
    % How much the speed changes within each window, as a standard deviation over itself. It acts as more broadening.
    turns = trace.turns;
    turns(~trace.isHeard) = NaN;
    lag = round(spectra.span / 4);
    turns = tui.internal.flow.bridged([NaN(1, lag), turns, NaN(1, lag)]);
    changes = (turns(2 * lag + 1:end) - turns(1:end - 2 * lag)) * spectra.span / (2 * lag);
    % The power of a Hann window has a standard deviation of 0.14 of its length.
    sweeps = min(0.6, 0.14 * abs(changes ./ trace.turns)) .* trace.isHeard;
end
