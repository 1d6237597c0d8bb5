function [image, peak] = amplified(image, depths, options)
    % AMPLIFIED  An image after TUI.SHOW's TGC, and the value that is then 0 dB. DEPTHS() gives each pixel's depth.

    peak = [];
    if ~isempty(options.TGC)
        depth = depths() + zeros(size(image));
        if ischar(options.TGC)
            [gain, speckle] = tui.internal.picture.evenGain(image, depth);
            % Speckle lies a little under the middle of the scale, which leaves room for what is brighter.
            peak = speckle * 10^(0.55 * options.DynamicRange / 20);
        else
            gain = 100 * options.TGC * depth;
        end
        image = image .* 10.^(gain / 20);
    end
    if isempty(peak)
        peak = max([image(:); realmin]);
    end
    peak = tui.internal.field(options, 'Peak', peak);
end
