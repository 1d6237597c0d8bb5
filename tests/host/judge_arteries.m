function judge_arteries(seeds, isImaged)
    % JUDGE_ARTERIES  Count how often TUI.SPECTRUM is right, and how often it warns, on an artery for each of SEEDS.
    %   It needs matlab and matlab/tests on the path. If ISIMAGED, the frames come from TUI.SIMULATE and TUI.IMAGER,
    %   which is several times slower. support.examineArtery says what is right, and in which unit the errors are.

    counts = zeros(2);
    quiet = zeros(0, 5);
    for seed = seeds
        artery = support.randomArtery(seed);
        [id, errors] = support.examineArtery(artery, nargin > 1 && isImaged);
        [row, column] = deal(2 - all(abs(errors) <= 1), 2 - isempty(id));
        counts(row, column) = counts(row, column) + 1;
        quiet = [quiet; errors(isempty(id), :)]; %#ok<AGROW>
        fprintf('%4d: %5.2f m/s, diastole %5.2f of it, %.1f beats, %d gaps: %s %s\n', seed, artery.Peak, ...
                artery.Foot, artery.Beats, size(artery.Gaps, 1), sprintf('%6.2f', errors), id);
    end
    fprintf('With no warning, %d are right and %d wrong. With one, %d are right and %d wrong.\n', counts);
    fprintf('With no warning, the errors have an rms of%s\n', sprintf(' %.2f', sqrt(mean(quiet.^2, 1))));
end
