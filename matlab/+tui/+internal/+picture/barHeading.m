function words = barHeading(headings, bar)
    % BARHEADING  A colour bar has one label, so blanks put each scale's heading beside its own half.
    %   BAR is its length in font sizes.

    words = headings{1};
    if numel(headings) > 1
        [letter, blank] = deal(0.46, 0.28);
        widths = letter * cellfun(@numel, headings);
        upper = 2 + (widths(2) > bar / 2 - 1);
        gap = @(width) blanks(max(1, round(width / blank)));
        words = [gap((widths(upper) - widths(1)) / 2), words, gap((bar - widths(1) - widths(upper)) / 2), ...
                 headings{upper}];
    end
end
