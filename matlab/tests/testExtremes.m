function tests = testExtremes()
    % TESTEXTREMES  Very large, very small and very odd inputs.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function testDataOfAnySizeScaleExactly(testCase)
    s = support.with(support.anyHead(testCase), 'MediumX', (-8:8) * 0.2e-3, 'OutputType', 'single');
    [image, info] = support.call(s);
    for factor = [2^-66, 2^66]
        [scaled, scaledInfo] = support.frame(single(s.RfData) * factor);
        verifyEqual(testCase, {scaled, scaledInfo.Surfaces}, {image * factor, info.Surfaces});
    end
    for factor = [1e-20, 1e20]
        verifyLessThan(testCase, support.misfit(double(support.frame(double(s.RfData) * factor)) / factor, image), ...
                       5e-3);
    end
end

function testFullScaleInt32(testCase)
    % Every trace in step at the carrier is the largest sum that there can be.
    s = support.scene(33, 'OutputType', 'single', 'AcceptanceAngle', pi / 2, 'ElementX', zeros(1, 33));
    s.RfData = repmat(sign(cos(pi / 2 * (0:256)' + 0.7)), 1, 33, 33);
    unit = support.call(s);
    verifyEqual(testCase, support.frame(int32(s.RfData * 2^31)), unit * 2^31);
    verifyEqual(testCase, median(unit(:)), single(sqrt(2) * 33^2), 'AbsTol', single(5));
end

function testAClippedAndADeadChannel(testCase)
    support.fullSize(testCase);
    data = support.recording(testCase, 'skull_curved');
    data.rf(:, 40, :) = 0;
    data.rf(:, 20, :) = 30 * data.rf(:, 20, :);
    s = support.head(data);
    [image, info] = support.call(s);
    verifyLessThan(testCase, support.surfaceErrors(info.Surfaces, data.truth), 0.05e-3);
    verifyLessThan(testCase, abs(support.spots(image, s.MediumX, s.MediumZ, data.truth.wires) - data.truth.wires), ...
                   0.1e-3);
end

function testOneVeryLongAxis(testCase)
    [long, picked] = deal((1:65537) * 0.2e-6, [1, 30001, 65535, 65536, 65537]);
    for s = [support.scene(2, 'MediumX', 0, 'MediumZ', 9e-3, 'AcceptanceAngle', pi / 2), ...
             support.layered(2, 'MediumX', 0, 'MediumZ', 9e-3, 'AcceptanceAngle', pi / 2)]
        for name = {'MediumX', 'MediumZ'}
            whole = support.call(support.with(s, name{1}, long));
            part = support.call(support.with(s, name{1}, long(picked)));
            verifyEqual(testCase, whole(picked), part, 'AbsTol', 1e-4 * max(part));
        end
    end
    s = support.scene(1, 'MediumX', 0, 'MediumZ', 1e-3);
    s.RfData = support.noise([32, 1, 1, 65537], 2);
    images = support.call(s);
    picked = repmat(picked, 1, 4);
    verifyEqual(testCase, images(:, :, picked), support.frame(s.RfData(:, :, :, picked)));
end

function testOverTwoBillionSamples(testCase)
    support.fullSize(testCase);
    assumeTrue(testCase, isempty(getenv('TUI_TEST_SANITIZER')), 'the sanitizer is too slow');
    s = support.scene(8, 'MediumX', 0);
    frame = int8(support.noise([4096, 8, 8], 2) / 40);
    s.RfData = zeros([size(frame), 8193], 'int8');
    s.RfData(:, :, :, end) = frame;
    images = support.call(s);
    few = support.frame(s.RfData(:, :, :, end - 15:end));
    verifyEqual(testCase, {images(:, :, end), nnz(images(:, :, 1:end - 1))}, {few(:, :, end), 0});
    verifyLessThan(testCase, 0, nnz(few));
end

function testAWarningThatIsMadeAnError(testCase)
    s = support.scene(4);
    image = support.call(s);
    state = warning('query', 'TUI:geometryIgnored');
    restore = onCleanup(@() warning(state.state, state.identifier));
    warning('error', 'TUI:geometryIgnored'); %#ok<CTPCT>
    support.refuses(testCase, @() support.call(support.with(s, 'MediumX', 0), 0), 'TUI:geometryIgnored', 'MediumX');
    verifyEqual(testCase, support.frame(s.RfData), image);
end

function testEveryOddValueInEveryPlace(testCase)
    % tests/bad_input.rs tries far more combinations. This is for what only a host can make.
    s = support.with(support.layered(2), 'MediumX', [0, 1e-3], 'MediumZ', [5e-3, 9e-3]);
    values = {{}, {1}, 'text', ['ab'; 'cd'], sparse(2, 2), sparse(1), zeros(0, 3), true, 1i, complex(single(1), 0), ...
              eye(2), ...
              1:2, struct(), struct('X', {1, 2}), struct('X', {}), struct('X', struct('X', 1), 'Z', {{}}), @sin, ...
              containers.Map(), NaN, -Inf, -1, 1e300, intmax('uint64'), ones(1, 1, 1, 1, 2)};
    fields = {'StartTime', 'TransmitElement', 'TransmitDelays', 'Window', 'OutputType', 'SessionId', 'OuterDepthRange'};
    for name = [fieldnames(s)', fieldnames(rmfield(s.Setup, 'Backend'))', fields]
        for k = 1:numel(values)
            try
                [~, ~, image] = support.warned(@() support.call(support.with(s, name{1}, values{k})));
                passed = all(isfinite(image(:)));
            catch problem
                passed = strncmp(problem.identifier, 'TUI:', 4) && ~strcmp(problem.identifier, 'TUI:internal');
            end
            verifyTrue(testCase, passed, sprintf('%s with value %d', name{1}, k));
        end
    end
end
