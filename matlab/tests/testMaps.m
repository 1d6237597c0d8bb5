function tests = testMaps()
    % TESTMAPS  The pixels of tui.sector, and the speeds of tui.speedFromCT.
    tests = functiontests(localfunctions());
end

function testASectorsPixels(testCase)
    [X, Z] = tui.sector([0, 0.02], [-90; 0; 30] * pi / 180);
    verifyEqual(testCase, [X; Z], [0, 0, 0; -0.02, 0, 0.01; 0, 0, 0; 0, 0.02, 0.01 * sqrt(3)], 'AbsTol', 1e-15);
    [movedX, movedZ] = tui.sector(single([0; 0.02]), [-90, 0, 30] * pi / 180, [1; -5] * 1e-3);
    verifyEqual(testCase, [movedX; movedZ], [X + 1e-3; Z - 5e-3], 'AbsTol', 1e-9);
end

function testBadSectors(testCase)
    cases = {{0.01}, 'TUI:nrhs', {'angles'}
             {10:50, 0}, 'TUI:value', {'radii', 'millimetres'}
             {[-0.5, 0.5], [0.01, 0.02]}, 'TUI:value', {'radii first'}
             {0.01, -40:40}, 'TUI:value', {'angles', 'degrees'}
             {0.01, NaN}, 'TUI:value', {'angles', 'finite'}
             {0.01 * ones(2), 0}, 'TUI:size', {'radii', 'vector'}
             {0.01, 0, -0.01}, 'TUI:size', {'apex', '2 values'}
             {0.01, 0, [0, -10]}, 'TUI:value', {'apex', 'millimetres'}};
    for row = cases'
        support.refuses(testCase, @() tui.sector(row{1}{:}), row{2}, row{3}{:});
    end
end

function units = slice()
    % A head in air, in HU: scalp, two tables with diploe between them, and brain.
    radius = hypot(-50:50, (-50:50)');
    units = interp1([0, 33, 34, 35, 37, 39, 40, 41, 44, 45, 80], ...
                    [35, 35, 1500, 1700, 900, 1900, 1500, 50, 50, -1000, -1000], radius);
    units = round(units + support.noise(size(units), 1) / 200);
end

function testTheLineFromTissueToBone(testCase)
    units = [-32768, -3024, -1000, 0, 299, NaN; 300, 1000, 2000, 3071, 30000, 63536];
    verifyEqual(testCase, tui.speedFromCT(units), [repmat(1540, 1, 6); 1774, 2320, 3100, 3100, 3100, 1540], ...
                'AbsTol', 1e-9);
    own = tui.speedFromCT(int16([-500; 100; 1200; 2500]), 'tissuesoundspeed', 1500, 'BoneSoundSpeed', 3900, ...
                          'BoneHounsfield', 2400, 'Threshold', 0);
    verifyEqual(testCase, own, [1500; 1600; 2700; 3900], 'AbsTol', 1e-9);
    verifyEqual(testCase, tui.speedFromCT(single(1000 * ones(2, 3, 4))), 2320 * ones(2, 3, 4), 'AbsTol', 1e-9);
end

function testStoredValuesNeedTheirIntercept(testCase)
    units = slice();
    speed = tui.speedFromCT(int16(units));
    verifyEqual(testCase, tui.speedFromCT(uint16(units + 1024), 'Intercept', -1024), speed);
    % Hounsfield units pass with their air cut off, clipped or masked, and so does a drawn skull.
    verifyEqual(testCase, tui.speedFromCT(units(8:25, 40:60)), speed(8:25, 40:60));
    verifyEqual(testCase, tui.speedFromCT(uint16(units)), speed);
    verifyEqual(testCase, tui.speedFromCT(units + 0 ./ (units > -500)), speed);
    verifyEqual(testCase, tui.speedFromCT(1000 * (units > 300)), 1540 + 780 * (units > 300), 'AbsTol', 1e-9);
    padded = units + 1024;
    padded(:, 1:4) = -2000;
    for stored = {uint16(units + 1024), units + 1000, int16(padded), units(8:25, 40:60) + 1024, ...
                  units(9:17, 40:60) + 1024, uint16(units + 32768)}
        support.refuses(testCase, @() tui.speedFromCT(stored{1}), 'TUI:value', 'Hounsfield units', 'Intercept');
    end
    verifyEqual(testCase, tui.speedFromCT(1000 * ones(20), 'Intercept', 0), 2320 * ones(20), 'AbsTol', 1e-9);
end

function views = crops(units)
    % The whole head, a strip from the air to the brain, and one from the scalp.
    views = {units, units(1:30, 40:60), units(8:30, 40:60)};
end

function testAPictureIsKnownByItsValuesInAnyClass(testCase)
    for view = crops(slice())
        for window = [0, 80; -160, 240; -500, 1500; -1000, 2000]'
            shade = min(1, max(0, (view{1} - window(1)) / diff(window)));
            [bytes, twelve] = deal(round(255 * shade), round(4095 * shade));
            for picture = {shade, 255 * shade, bytes, single(bytes), int16(bytes), uint16(bytes), uint8(bytes), ...
                           interp2(bytes, 1, 'spline'), twelve, uint16(twelve), uint16(65535 * shade), 65535 * shade}
                try
                    id = support.warned(@() tui.speedFromCT(picture{1}));
                catch problem
                    id = problem.identifier;
                end
                % With no black or white in it, a picture of 8 bits could be a very faint bone.
                mayWarn = max(picture{1}(:)) < 300 && strcmp(id, 'TUI:assumed');
                words = sprintf('%s up to %g, of %g to %g HU', class(picture{1}), max(picture{1}(:)), window);
                verifyTrue(testCase, strcmp(id, 'TUI:value') || mayWarn, words);
            end
        end
    end
    bytes = double(uint8(slice()));
    support.refuses(testCase, @() tui.speedFromCT(bytes), 'TUI:value', '8 bits', 'Intercept');
    support.refuses(testCase, @() tui.speedFromCT(repmat(slice() + 2048, 1, 1, 3)), 'TUI:value', 'Intercept');
    % In a wide view, the noise of the air reaches the level of a tissue here and there.
    wide = 24 + support.noise([301, 301], 3) / 30;
    wide(101:201, 101:201) = slice() + 1024;
    support.refuses(testCase, @() tui.speedFromCT(wide), 'TUI:value', 'soft tissue', 'Intercept');
    verifyEqual(testCase, support.warned(@() tui.speedFromCT(min(80, max(0, slice())))), 'TUI:assumed');
    verifyEqual(testCase, support.warned(@() tui.speedFromCT(65535 * (slice() > 300))), 'TUI:assumed');
    [id, ~, speed] = support.warned(@() tui.speedFromCT(bytes, 'Intercept', 0, 'Threshold', 250));
    verifyEqual(testCase, {id, speed > 1540}, {'', bytes >= 250});
end

function testHounsfieldUnitsPassInSilence(testCase)
    units = slice();
    faint = min(units, 60) + max(0, units - 60) / 5;
    layers = @(levels, counts) repmat(repelem(levels, counts)', 1, 30);
    brain = units(35:65, 35:65);
    noisy = brain + support.noise(size(brain), 2) / 50;
    heads = [crops(units), crops(faint), ...
             {layers([40, 1600, 40], [10, 1, 60]), layers([0, 40, 320, 40], [5, 5, 3, 30]), ...
              layers([40, 1800, 1000, 1800, 30], [5, 2, 8, 2, 20]), layers([0, 45], [5, 30]), ...
              layers([-1000, 40, 200, 30], [9, 5, 2, 30]), brain, noisy, interp2(noisy, 2), repmat(units, 1, 1, 3)}];
    for k = 1:numel(heads)
        for head = {heads{k}, single(heads{k}), int16(heads{k})}
            [id, ~, speed] = support.warned(@() tui.speedFromCT(head{1}));
            verifyEqual(testCase, {id, speed > 1540}, {'', head{1} >= 300}, sprintf('head %d', k));
        end
    end
    [id, ~, speed] = support.warned(@() tui.speedFromCT(uint8(brain)));
    verifyEqual(testCase, {id, speed}, {'', 1540 * ones(31)});
    % A bone under the threshold, with no air beside it, cannot be told from a picture.
    verifyEqual(testCase, support.warned(@() tui.speedFromCT(layers([40, 220, 30], [5, 3, 30]))), 'TUI:assumed');
end

function testBadCts(testCase)
    cases = {{}, 'TUI:nrhs', {'Hounsfield'}
             {'head.dcm'}, 'TUI:class', {'char', 'pixels'}
             {slice() > 300}, 'TUI:class', {'logical'}
             {[]}, 'TUI:size', {'empty'}
             {[0, Inf]}, 'TUI:value', {'Inf'}
             {NaN(3)}, 'TUI:value', {'NaN', 'slice'}
             {uint8(slice())}, 'TUI:value', {'8 bits'}
             {slice() / 2000}, 'TUI:value', {'scaled'}
             {0, 'BoneSoundSpeed', 3.1}, 'TUI:value', {'BoneSoundSpeed', 'mm/us'}
             {0, 'Threshold', 2500}, 'TUI:value', {'Threshold', 'BoneHounsfield'}
             {0, 'Offset', 1024}, 'TUI:value', {'Offset', 'Intercept'}};
    for row = cases'
        support.refuses(testCase, @() tui.speedFromCT(row{1}{:}), row{2}, row{3}{:});
    end
end
