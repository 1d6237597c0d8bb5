function sweep_exports(steps)
    % SWEEP_EXPORTS  Export each kind of file with more and more memory to spare. Octave on Linux only.
    %   Each call must write the whole file, or give TUI:tooLarge and leave none. A long run must need less than a
    %   copy of it would take. The caps rise by a factor of 2 in STEPS steps. It needs matlab/tests and build/neighbour
    %   on the path.

    if nargin < 1
        steps = 1;
    end
    [~, tidy] = support.scratch(); %#ok<ASGLU>
    axis = @(count) (1:count) * 1e-4;
    long = repmat(complex(support.noise([128, 128], 1), 1), 1, 1, 160);
    [X, Z] = tui.sector(5e-3 + axis(128), linspace(-0.5, 0.5, 128), [0, 0]);
    [GZ, GX, GY] = ndgrid(axis(16), axis(16), axis(16));
    cases = {'a.gif', {long, axis(128), axis(128)}
             'a.gif', {reshape(long, 64, 64, 16, []), axis(64), axis(64), 'Y', axis(16), 'Through', 'brightest'}
             'a.nii', {long, axis(128), axis(128)}
             'a.nii', {reshape(long, 16, 16, 16, []), GX, GZ, 'Y', GY}
             'a.nii.gz', {long, axis(128), axis(128), 'Y', axis(160)}
             'a.gif', {long(:, :, 1:2), X, Z}
             'a.gif', {reshape(long(:, :, 1:2), [], 1), [X(:); X(:) + 0.02], [Z(:); Z(:)]}};
    % The module's own code takes addresses too, which are no part of an export's cost.
    [~] = TUI_Main('status');
    for k = 1:size(cases, 1)
        [name, inputs] = cases{k, :};
        refused = 0;
        for spare = 2.^(18:1 / steps:27)
            problem = attempt(name, inputs, spare);
            if isempty(problem)
                break
            end
            assert(strcmp(problem.identifier, 'TUI:tooLarge'), 'case %d, %g bytes: %s', k, spare, problem.message);
            assert(numel(readdir('.')) == 2, 'case %d left a file with %g bytes to spare', k, spare);
            refused = refused + 1;
        end
        assert(isempty(problem) && refused > 0, 'case %d was refused %d times', k, refused);
        assert(spare < sizeof(long) || sizeof(inputs{1}) < sizeof(long), 'case %d took %g bytes', k, spare);
        capped = fileread(name);
        tui.export(name, inputs{:});
        assert(isequal(fileread(name), capped), 'case %d differs with %g bytes to spare', k, spare);
        unlink(name);
        fprintf('%2d: refused %d times, and written with %.0f MB to spare\n', k, refused, spare / 1e6);
    end
end

function problem = attempt(name, inputs, spare)
    problem = [];
    neighbour('cap', spare);
    try
        tui.export(name, inputs{:});
    catch caught
        problem = caught;
    end
    neighbour('cap', Inf);
end
