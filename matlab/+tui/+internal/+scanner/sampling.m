function form = sampling(receive)
    % SAMPLING  How one Receive's rows were sampled, in Hz: the Rate of the samples that are made of them, and the
    %   Band's centre. Pairs says that they alternate between I and Q, and IsHalf that a second Receive has those
    %   between them. Fault is why they cannot be read, or ''.

    mode = tui.internal.field(receive, 'sampleMode', 'NS200BW');
    decimated = 1e6 * double(receive.decimSampleRate);
    demodulated = 1e6 * double(tui.internal.field(receive, 'demodFrequency', NaN));
    quadDecim = double(tui.internal.field(receive, 'quadDecim', NaN));
    % The filtered rate is exact where demodFrequency may be as the user rounded it.
    exact = @(multiple) pickRate(decimated, multiple * demodulated, multiple);
    form = struct('Rate', decimated, 'Band', decimated / 4, 'Pairs', false, 'IsHalf', false, 'Fault', '');
    switch lower(tui.internal.scanner.shown(mode))
        case 'ns200bw'
        case 'ns200bwi'
            [form.Rate, form.Band, form.IsHalf] = deal(4 * exact(4), exact(4), true);
        case {'bs100bw', 'bs50bw'}
            quadDecim(isnan(quadDecim)) = 2 + 2 * strcmpi(mode, 'BS50BW');
            [form.Rate, form.Band, form.Pairs] = deal(2 * exact(4) / quadDecim, exact(4), true);
        case 'bs67bw'
            [form.Rate, form.Band] = deal(4 / 3 * exact(4 / 3), exact(4 / 3));
        case 'custom'
            if quadDecim > 1
                form.Fault = 'has the sampleMode ''custom'' with a quadDecim over 1. Record with 1, or in BS100BW.';
            end
        otherwise
            form.Fault = sprintf(['has the sampleMode ''%s''; expected NS200BW, NS200BWI, BS100BW, BS67BW, BS50BW ', ...
                                  'or custom. Record in one of those.'], tui.internal.scanner.shown(mode));
    end
end

function centre = pickRate(decimated, stated, multiple)
    centre = decimated / multiple;
    if stated > 0 && abs(stated / decimated - 1) > 0.01
        centre = stated / multiple;
    end
end
