function tests = testHelp()
    % TESTHELP  Every public function has help with an example that runs, and so do the examples and the manual's code.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function names = publicNames()
    names = [{'TUI_Main'}, strcat('tui.', setdiff(support.mFiles(tui.internal.toolboxFolder('+tui')), {'Contents'}))];
end

function tidy = prepared(testCase)
    % The examples take whatever back end there is, at full size.
    support.fullSize(testCase);
    [~, leave] = support.scratch();
    % MATLAB also says when it draws with no graphics card.
    tidy = {leave, tui.internal.quietly('TUI:noGpu', 'MATLAB:hg:AutoSoftwareOpenGL', ...
                                        'MATLAB:graphics:HardwareUnavailable')};
end

function variables = ran(testCase, code)
    % Runs code that must not warn, and returns the variables that it made.
    variables = struct();
    output = evalc('variables = inOwnWorkspace(code);');
    verifyTrue(testCase, isempty(regexpi(output, 'warning:|error:', 'once')), [output, ' In: ', code]);
end

function variables = inOwnWorkspace(code)
    eval(code);
    for name = reshape(who(), 1, [])
        variables.(name{1}) = eval(name{1});
    end
end

function text = textOf(file)
    % On Windows, git ends each line with a carriage return too.
    text = strrep(fileread(file), char(13), '');
end

function variables = example(testCase, name)
    variables = ran(testCase, textOf(tui.internal.toolboxFolder('examples', [name, '.m'])));
    verifyLessThan(testCase, 20, std(double(reshape(imread([name, '.png']), [], 1))));
end

function verifyWires(testCase, image, x, z, bound, varargin)
    data = tui.sample(varargin{:});
    found = tui.measure(image, x, z, 'Points', data.truth.wires);
    verifyLessThan(testCase, abs(found.Position - data.truth.wires), bound);
end

function testEveryFunctionHasWholeHelp(testCase)
    [names, contents] = deal(publicNames(), fileread(tui.internal.toolboxFolder('+tui', 'Contents.m')));
    verifyLessThan(testCase, 14, numel(names));
    for name = names
        [code, text] = support.helpExample(name{1});
        summary = ['^\s*', upper(regexprep(name{1}, '^tui\.', '')), '  \S[^\n]*\.\n'];
        verifyTrue(testCase, ~isempty(regexpi(text, summary, 'once')), name{1});
        verifySubstring(testCase, lower(text(1:regexp(text, 'Example:', 'once'))), lower(name{1}));
        verifySubstring(testCase, code, name{1});
        verifySubstring(testCase, contents, [name{1}, ' ']);
        verifyEqual(testCase, numel(setdiff(regexp(text, 'TUI[._][A-Z]+\>', 'match'), upper(names))), 0, name{1});
    end
end

function testTheExamplesInTheHelp(testCase)
    tidy = prepared(testCase); %#ok<NASGU>
    % tests/install/run runs the example of tui.build, which takes Rust.
    for name = setdiff(publicNames(), {'tui.build', 'tui.show', 'tui.export', 'tui.runExample'})
        ran(testCase, support.helpExample(name{1}));
    end
end

function testTheExamplesInTheHelpThatDraw(testCase)
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    ran(testCase, support.helpExample('tui.show'));
    ran(testCase, support.helpExample('tui.export'));
    before = path();
    ran(testCase, support.helpExample('tui.runExample'));
    verifyEqual(testCase, {isfile('immersion_test.png'), path()}, {true, before});
    verifyEqual(testCase, setdiff(support.mFiles(tui.internal.toolboxFolder('examples')), tui.runExample()), ...
                {'skull_demo', 'verasonics_external'});
end

function file = inManual(testCase, page)
    % A package holds the manual, and a clone has it beside the toolbox.
    files = {tui.internal.toolboxFolder(page), tui.internal.toolboxFolder('..', page)};
    files = files(cellfun(@isfile, files));
    assumeTrue(testCase, ~isempty(files), 'this needs the manual');
    file = files{1};
end

function variables = followed(testCase, page)
    % Runs a page's code in an empty folder. A page of the guide must write each picture that it shows.
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    file = inManual(testCase, page);
    blocks = regexp(textOf(file), '```matlab\n(.*?)```', 'tokens');
    verifyLessThan(testCase, 0, numel(blocks));
    variables = ran(testCase, strjoin([blocks{:}], newline()));
    for picture = regexp(textOf(file), '(?<=\]\(pictures/)[^)]+', 'match')
        verifyTrue(testCase, isfile(fullfile(fileparts(file), 'pictures', picture{1})), picture{1});
        verifyLessThan(testCase, 20, std(double(reshape(imread(picture{1}), [], 1))));
    end
end

function testTheCodeInTheReadme(testCase)
    followed(testCase, 'README.md');
end

function testTheCodeInTheGuide(testCase)
    % The README lists the pages, so a new one is run too. The checks are of what the pages tell the reader to expect.
    pages = unique(regexp(textOf(inManual(testCase, 'README.md')), 'docs/guide/[\w-]+\.md', 'match'));
    verifyLessThan(testCase, 5, numel(pages));
    for page = pages
        made = followed(testCase, page{1});
        switch regexprep(page{1}, '^.*/\d+-|\.md$', '')
            case 'first-picture'
                verifyLessThan(testCase, abs(made.errors), 0.1);
            case 'real-head'
                verifyLessThan(testCase, abs(made.report.BoneSoundSpeed ./ [3150, 3550] - 1), 0.02);
                verifyTrue(testCase, made.verdict.Trusted);
            case 'flow'
                verifyLessThan(testCase, abs(made.s.PeakSystolic / 0.35 - 1), 0.1);
            case 'your-data'
                verifyWires(testCase, made.Image, made.X, made.Z, 0.1e-3);
            case 'study'
                verifyEqual(testCase, {unique({made.report.Status}), numel(made.problems)}, {{'done'}, 0});
            case 'volumes'
                verifyLessThan(testCase, abs(made.errors), 0.2);
        end
    end
end

function testFirstImage(testCase)
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    made = example(testCase, 'first_image');
    % With one speed for anisotropic bone, the depth is known to the DepthUncertainty of 0.67 mm.
    verifyWires(testCase, made.image, made.x, made.z, 0.5e-3, 'temple_a');
    lines = regexp(made.code, '^[^% \n][^\n]*', 'match', 'lineanchors');
    verifyEqual(testCase, {lines{1}, numel(lines)}, {'d = tui.sample(''temple_a'');', 1 + 5});
    verifyEqual(testCase, strfind(made.code, 'BoneSoundSpeed'), []);
end

function testTenInputLoop(testCase)
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    made = example(testCase, 'ten_input_loop');
    verifyWires(testCase, made.Image, made.MediumX, made.MediumZ, 0.1e-3);
    verifyEqual(testCase, support.sessions(), 0);
end

function testPlaneWaveDoppler(testCase)
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    rng(1);
    made = example(testCase, 'plane_wave_doppler');
    weights = @(x, z) double(made.info.Power) .* (hypot(made.x - x, made.z' - z) < 3e-3);
    average = @(weight) sum(double(made.velocity(:)) .* weight(:)) / sum(weight(:));
    speeds = [average(weights(2e-3, 20e-3)), -average(weights(-2e-3, 26e-3))];
    % The beam leans outwards, which adds to one vessel's speed what it takes from the other's.
    verifyEqual(testCase, [sign(speeds), mean(speeds)], [1, 1, 0.12 * sind(35)], 'AbsTol', 0.007);
    strongest = @(weight) median(double(made.vector(find(weight > max(weight(:)) / 4) + [0, numel(weight)])));
    verifyEqual(testCase, [strongest(weights(2e-3, 20e-3)); strongest(weights(-2e-3, 26e-3))], ...
                [0.12; -0.12] * made.direction, 'AbsTol', 0.012);
end

function testFunctionalRun(testCase)
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    rng(1);
    made = example(testCase, 'functional_run');
    % The score is taken before the example masks it, within 0.5 mm of each vessel's axis.
    axisOf = @(vessel) interp1(vessel.Path(:, 2), vessel.Path(:, 1), made.z', 'spline', NaN);
    scores = arrayfun(@(vessel) {made.score(abs(made.x - axisOf(vessel)) < 0.5e-3)}, made.vessels);
    shares = cellfun(@(score) mean(score > 4), scores);
    strays = nnz(made.active & abs(made.x - 0.25e-3) > 1.5e-3);
    % As a share of the mean, which has half of it.
    rise = 100 * mean(double(made.fit.Change(made.active)));
    support.record('functional run: active shares, highest scores, rise', [shares, cellfun(@max, scores), rise]);
    verifyEqual(testCase, [shares([1, 3]), strays], [0, 0, 0]);
    verifyLessThan(testCase, [0.5, abs(rise - 15 / 1.075)], [shares(2), 3]);
end

function testArterySpectrum(testCase)
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    rng(1);
    made = example(testCase, 'artery_spectrum');
    [s, beat] = deal(made.s, made.speed(made.time < 0.7));
    errors = [-[s.PeakSystolic / max(beat), s.EndDiastolic / min(beat)] - 1, ...
              s.PulsatilityIndex - (max(beat) - min(beat)) / mean(beat)];
    support.record('artery: errors of peak, end diastole and pulsatility', errors);
    verifyLessThan(testCase, abs(errors), 0.05);
end

function testSuperResolution(testCase)
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    rng(1);
    made = example(testCase, 'super_resolution');
    [dx, dz] = deal(made.mapX - made.centre(1), made.mapZ' - made.centre(2));
    [along, across] = deal(dx * made.direction(1) + dz * made.direction(2), ...
                           dx * made.direction(2) - dz * made.direction(1));
    average = @(values, weights) sum(values(:) .* weights(:)) / sum(weights(:));
    near = @(offset) abs(across - offset) < 0.03e-3 & abs(along) < 1.5e-3;
    half = made.wavelength / 6;
    dips = cellfun(@(map) average(map, near(0)) / min(average(map, near(-half)), average(map, near(half))), ...
                   {made.density, made.power});
    [offsets, speeds] = deal([-half, half], [0.04, 0.06]);
    for k = 1:2
        own = made.density .* (across * offsets(k) > 0);
        [offsets(k), speeds(k)] = deal(average(across, own) - offsets(k), average(made.speed, own) / speeds(k) - 1);
    end
    shift = average(along, made.density);
    support.record('two vessels: dip in density and power, errors across and along in mm, and of speed', ...
                   [dips, 1e3 * [offsets, shift], speeds]);
    verifyLessThan(testCase, [dips(1), 1, abs([offsets, shift, speeds])], [0.25, dips(2), [1, 1, 1] * 1e-4, 0.1, 0.1]);
end

function testSkullVolume(testCase)
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    made = example(testCase, 'skull_volume');
    verifyLessThan(testCase, made.errors, 0.2e-3);
end

function testImmersion(testCase)
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    made = example(testCase, 'immersion_test');
    verifyLessThan(testCase, abs(made.found.Position - made.holes), 0.1e-3);
end

function testTheVerasonicsTemplate(testCase)
    tidy = {support.drawing(testCase), prepared(testCase)}; %#ok<NASGU>
    before = addpath(tui.internal.toolboxFolder('examples'));
    restore = onCleanup(@() path(before));
    made = example(testCase, 'verasonics_replay');
    [x, z] = deal((-14:0.2:14) * 1e-3, (0:0.2:48) * 1e-3);
    drawn = @() 10.^(get(findobj(gca(), 'Type', 'image'), 'CData') / 20);
    replayed = drawn();
    verifyWires(testCase, replayed, x, z, 0.1e-3);
    verifyEqual(testCase, support.sessions(), 0);

    % As VSX calls it, with the sequence in the base workspace. Two cycles in a frame take the other way through.
    w = made.workspace;
    later = [w.Receive.framenum] == 2;
    for k = find(later)
        rows = [w.Receive(k).startSample, w.Receive(k).endSample] + size(w.RcvData{1}, 1);
        [w.Receive(k).framenum, w.Receive(k).startSample, w.Receive(k).endSample] = deal(1, rows(1), rows(2));
    end
    names = {'Trans', 'TX', 'TW', 'Receive', 'Event', 'Resource'};
    assumeTrue(testCase, ~any(ismember(names, evalin('base', 'who'))), 'the base workspace holds a sequence');
    cellfun(@(name) assignin('base', name, w.(name)), names);
    forget = onCleanup(@() evalin('base', ['clear verasonics_external ', strjoin(names)]));
    % The template opens a window, which gnuplot would draw in the terminal.
    visible = get(0, 'DefaultFigureVisible');
    set(0, 'DefaultFigureVisible', 'off');
    reveal = onCleanup(@() set(0, 'DefaultFigureVisible', visible));
    verasonics_external(repmat(w.RcvData{1}(:, :, 1), 2, 1));
    verifyLessThan(testCase, support.misfit(drawn(), replayed), 1e-4);
end
