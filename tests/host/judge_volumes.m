function judge_volumes(seeds, arrays, draw)
    % JUDGE_VOLUMES  Count the misses and false alarms over random skulls from TUI.SIMULATE, one for each of SEEDS.
    %   It needs matlab and matlab/tests on the path. ARRAYS has rows [alongX alongY] of element counts to draw from.
    %   DRAW makes a head from those two: @support.randomHead, unless it is given as @support.steepHead.
    %   A miss is a point that the found faces move by over 0.5 mm, with no warning. A false alarm is a warning for one
    %   that they move by under 0.2 mm.

    if nargin < 2
        arrays = [16, 16; 24, 24; 32, 32; 32, 16; 32, 8];
    end
    if nargin < 3
        draw = @support.randomHead;
    end
    counts = zeros(1, 4);
    for seed = seeds
        head = draw(seed, arrays);
        [shift, faces] = support.pointShift(head);
        warns = ~isempty(faces.Doubt);
        counts = counts + [1, warns, ~warns && ~(shift <= 0.5e-3), warns && shift < 0.2e-3];
        fprintf('%4d: %s: %.2f mm, %.0f%% seen. %s\n', seed, head.Name, 1e3 * shift, ...
                100 * mean(faces.Measured(end / 2 + 1:end)), faces.Doubt);
    end
    fprintf('%d skulls, of which %d warn; %d misses and %d false alarms\n', counts);
end
