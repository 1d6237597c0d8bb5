function tests = testSession()
    % TESTSESSION  Uploads, repeated calls, several sessions and freeing them.
    tests = functiontests(localfunctions());
end

function teardown(~)
    TUI_Main('release');
end

function testAFrameDoesNotDependOnEarlierOnes(testCase)
    for s = [support.scene(12), support.layered(12), support.anyHead(testCase)]
        a = support.call(s);
        [~, ~, b] = support.warned(@() support.frame(flip(s.RfData, 1)));
        again = support.frame(s.RfData);
        [~, ~, blank] = support.warned(@() support.frame(0 * s.RfData));
        verifyEqual(testCase, again, a);
        verifyLessThan(testCase, 0.5, support.misfit(b, a));
        verifyEqual(testCase, blank, zeros(size(a), 'single'));
    end
end

function testTheLoopGivesOneImageAndAllocatesOnce(testCase)
    % Ten thousand frames with a search take half a minute on a GPU, and half an hour without.
    s = support.anyHead(testCase);
    s.RfData = int32(s.RfData);
    calls = 5 + 9995 * (support.isRealGpu() && isempty(getenv('TUI_TEST_SANITIZER')));
    for i = 1:calls
        [Image, ProcessingTime] = TUI_Main(i, s.Setup, s.MediumX, s.MediumZ, s.LensIndex, ...
                                           s.RfData, s.Dir, s.LensArrivalTime, s.ElementX, s.ElementZ);
        if i == 1
            [first, status] = deal(Image, TUI_Main('status'));
        elseif ~isequal(Image, first)
            verifyEqual(testCase, Image, first, sprintf('Call %d differs.', i));
        end
    end
    verifyEqual(testCase, TUI_Main('status'), status);
    verifyEqual(testCase, class(Image), 'int32');
    verifyEqual(testCase, class(ProcessingTime), 'single');
    verifyLessThan(testCase, 0, [ProcessingTime, double(max(Image(:))), status.Allocations, status.HostBytes]);
    verifyEqual(testCase, status.DeviceBytes > 0, strcmp(support.backend(), 'gpu'));
end

function testClearFreesEverything(testCase)
    s = support.scene(4);
    before = support.call(s);
    clear TUI_Main;
    status = TUI_Main('status');
    verifyEqual(testCase, [status.DeviceBytes, status.HostBytes, status.Uploads, status.Allocations], [0 0 0 0]);
    support.refuses(testCase, @() support.call(s, 0), 'TUI:noSession', 'SessionId 0', 'TransferDataToDevice = 1');
    verifyEqual(testCase, support.call(s), before);
end

function testSessionsLiveSideBySide(testCase)
    [one, other] = deal(support.scene(5), support.layered(7, 'SessionId', 12));
    [first, second] = deal(support.call(one), support.call(other));
    verifyEqual(testCase, support.frame(one.RfData), first);
    verifyEqual(testCase, support.frame(other.RfData, struct('SessionId', 12)), second);
    both = TUI_Main('status');
    TUI_Main('release', 0);
    TUI_Main('release', 0);
    left = TUI_Main('status');
    verifyEqual(testCase, {both.Sessions, left.Sessions}, {[0 12], 12});
    verifyLessThan(testCase, left.HostBytes, both.HostBytes);
    verifyEqual(testCase, support.call(other, false), second);
end

function testChangedGeometryWarnsOncePerUpload(testCase)
    s = support.scene(4, 'Window', 'hann');
    image = support.call(s, true);
    verifyEqual(testCase, support.warned(@() support.call(support.with(s, 'MediumX', s.MediumX', 'Mine', 1), 2)), '');
    changes = {support.with(s, 'WaterSoundSpeed', 1480), 'Setup.WaterSoundSpeed'
               support.with(s, 'MediumZ', s.MediumZ + 1e-3), 'MediumZ'
               support.without(s, 'Window'), 'Setup.Window'};
    for k = 1:size(changes, 1)
        support.call(s);
        [id, message, again, info] = support.warned(@() support.call(changes{k, 1}, 2));
        verifyEqual(testCase, {id, again, info.Uploaded}, {'TUI:geometryIgnored', image, false});
        verifySubstring(testCase, message, changes{k, 2});
        verifyEqual(testCase, support.warned(@() support.call(changes{k, 1}, 3)), '');
    end
end

function testManyFramesAreTheirFramesOneByOne(testCase)
    % 37 frames are several batches on the CPU, and an ensemble on a GPU.
    for s = [support.scene(3, 'OutputType', 'complex'), support.layered(3)]
        support.call(s);
        rf = support.noise([size(s.RfData), 37], 2) .* reshape(10.^mod(1:37, 5), 1, 1, 1, []);
        images = support.frame(rf);
        status = TUI_Main('status');
        for k = [1, 16, 17, 37]
            support.isAsAlone(testCase, images(:, :, k), support.frame(rf(:, :, :, k)));
        end
        verifyEqual(testCase, support.frame(rf(:, :, :, 3:30)), images(:, :, 3:30));
        verifyEqual(testCase, TUI_Main('status'), status);
        few = support.frame(rf(:, :, :, 1:15));
        for k = [2, 15]
            verifyEqual(testCase, support.frame(rf(:, :, :, k)), few(:, :, k));
        end
    end
end

function testInfoSaysWhatHappened(testCase)
    [~, info] = support.call(support.scene(4));
    verifyEqual(testCase, fieldnames(info)', {'Backend', 'DeviceName', 'Uploaded', 'StageTimes', 'Warnings'});
    verifyEqual(testCase, {info.Backend, info.Uploaded}, {support.backend(), true});
    verifyEqual(testCase, fieldnames(info.StageTimes)', ...
                {'Upload', 'Demodulation', 'TravelTimes', 'Summation', 'Surfaces', 'Doppler', 'Download', ...
                 'Reverberation'});
    verifyLessThan(testCase, 0, [info.StageTimes.Demodulation, info.StageTimes.Summation]);
    verifyEqual(testCase, [info.StageTimes.Surfaces, info.StageTimes.Doppler], [0 0]);
end
