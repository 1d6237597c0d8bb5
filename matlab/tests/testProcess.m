function tests = testProcess()
    % TESTPROCESS  What only a process of its own can show: exits, resets, limits and interrupts. Octave on Linux only.
    tests = functiontests(localfunctions());
end

function command = afterUpload(testCase, code)
    % The shell command that uploads scene s, keeps its image, and runs CODE.
    neighbour = fullfile(fileparts(mfilename('fullpath')), '..', '..', 'build', 'neighbour');
    command = support.octave(testCase, ['warning(''off'', ''all''); addpath(', support.literal(neighbour), '); ', ...
                                        'warning(''on'', ''TUI:deviceReset''); ', ...
                                        's = support.layered(5); image = support.call(s); ', code]);
end

function testTeardownInAnyOrder(testCase)
    freed = 'assert(isempty(getfield(TUI_Main(''status''), ''Sessions'')))';
    for code = {['clear TUI_Main; clear TUI_Main; ', freed], ['clear all; ', freed], ['clear functions; ', freed], ...
                ['TUI_Main(''release''); TUI_Main(''release''); ', freed, '; clear all'], ...
                'support.call(support.with(s, ''SessionId'', 2))', ...
                'f = @TUI_Main; clear TUI_Main; assert(isequal(support.call(s), image)); f(''status'')', ...
                ['f = @TUI_Main; clear functions; f(''release''); clear f; clear TUI_Main; ', freed]}
        support.succeeds(testCase, afterUpload(testCase, code{1}));
    end
end

function testADeviceReset(testCase)
    assumeTrue(testCase, strcmp(support.backend(), 'gpu'), 'there is no GPU to reset');
    rebuilt = ['[id, ~, again] = support.warned(@() support.frame(s.RfData)); ', ...
               'assert(strcmp(id, ''TUI:deviceReset'') && isequal(again, image)); ', ...
               'assert(isempty(support.warned(@() support.frame(s.RfData)))); '];
    % After the reset the neighbour's new buffer may well have the address of one of ours.
    shared = ['neighbour(''start''); support.call(support.with(s, ''SessionId'', 2)); ', ...
              'assert(neighbour(''intact'') == 1); ', ...
              'neighbour(''reset''); neighbour(''start''); ', rebuilt, 'TUI_Main(''release'', 2); ', ...
              'assert(neighbour(''intact'') == 1); clear TUI_Main; ', ...
              'assert(neighbour(''intact'') == 1); neighbour(''stop'')'];
    for code = {['neighbour(''reset''); ', rebuilt], shared, 'neighbour(''reset''); clear TUI_Main', ...
                'neighbour(''reset'')', ...
                'neighbour(''reset''); assert(isequal(support.call(s), image))'}
        support.succeeds(testCase, afterUpload(testCase, code{1}));
    end
end

function testFourProcessesAtOnce(testCase)
    report = ['for i = 1:100; assert(isequal(support.frame(s.RfData), image)); end; ', ...
              'disp(hash(''md5'', num2hex(image)(:)''))'];
    command = afterUpload(testCase, report);
    alone = support.succeeds(testCase, command);
    together = support.succeeds(testCase, [repmat([command, ' & '], 1, 4), 'wait']);
    verifyEqual(testCase, numel(strfind(together, regexp(alone, '[0-9a-f]{32}', 'match', 'once'))), 4, together);
end

function testTooLargeComesBeforeAnythingLarge(testCase)
    % The CUDA driver itself reserves more addresses than this allows, so a real GPU cannot take part.
    code = ['s.Setup.Backend = ''cpu''; support.call(s); long = (1:8000) * 1e-5; ', ...
            'many = zeros(4, 5, 5, 40000, ''int8''); ', ...
            'for t = [support.with(s, ''MediumX'', long, ''MediumZ'', long), ', ...
            'support.with(s, ''MediumX'', (1:1e6) * 1e-7, ''MediumZ'', long), ', ...
            'support.with(s, ''MediumX'', long(1:500), ''MediumZ'', long(1:500), ''RfData'', many)]; ', ...
            'id = ''''; try; support.call(t); catch problem; id = problem.identifier; end; ', ...
            'assert(id, ''TUI:tooLarge''); end; support.frame(s.RfData); ', ...
            'assert(getfield(getrusage(), ''maxrss'') < 1e6)'];
    command = regexprep(afterUpload(testCase, code), '^TUI_TEST_BACKEND=\w+', 'TUI_TEST_BACKEND=cpu');
    support.succeeds(testCase, ['ulimit -v 4000000; TUI_THREADS=2 OPENBLAS_NUM_THREADS=1 ', command]);
end

function testEveryOutputUnderEveryCapOnMemory(testCase)
    % The stand-in's device is in the host's memory, and a real driver reserves addresses as it likes.
    assumeTrue(testCase, strcmp(support.backend(), 'cpu'), 'the cap is for the CPU');
    folder = fullfile(fileparts(mfilename('fullpath')), '..', '..', 'tests', 'host');
    code = ['addpath(', support.literal(folder), '); sweep_memory'];
    support.succeeds(testCase, ['TUI_THREADS=2 ', afterUpload(testCase, code)]);
end

function testEveryExportUnderEveryCapOnMemory(testCase)
    assumeTrue(testCase, strcmp(support.backend(), 'cpu'), 'the cap is for the CPU');
    folder = fullfile(fileparts(mfilename('fullpath')), '..', '..', 'tests', 'host');
    support.succeeds(testCase, afterUpload(testCase, ['addpath(', support.literal(folder), '); sweep_exports']));
end

function testAnExportToAFullDiskLeavesTheOldFile(testCase)
    % A limit on the size of files fails a write as a full disk does. With 0 blocks, not even a header fits.
    [~, tidy] = support.scratch(); %#ok<ASGLU>
    names = {'a.gif', 'a.nii', 'a.nii.gz'};
    for name = names
        tui.export(name{1}, 1, 0, 0);
    end
    before = cellfun(@fileread, names, 'UniformOutput', false);
    code = ['x = (1:200) * 1e-4; for name = {''a.gif'', ''a.nii'', ''a.nii.gz''}; ', ...
            'try; tui.export(name{1}, abs(support.noise([200, 200, 9], 1)), x, x); ', ...
            'catch problem; disp([problem.identifier, '' '', problem.message]); end; end'];
    for blocks = {'0', '200'}
        output = support.succeeds(testCase, ['ulimit -f ', blocks{1}, '; ', support.octave(testCase, code)]);
        verifyEqual(testCase, numel(strfind(output, 'TUI:file tui.export cannot write all of a.')), 3, output);
        listing = dir();
        verifyEqual(testCase, {listing(~[listing.isdir]).name}, names);
        verifyEqual(testCase, cellfun(@fileread, names, 'UniformOutput', false), before);
    end
end

function testAForkedChildMakesItsOwnSessions(testCase)
    % CUDA does not survive a fork, so there 'auto' takes the CPU.
    child = ['try; support.frame(s.RfData); catch problem; disp(problem.identifier); end; ', ...
             'try; support.call(s); catch problem; disp(problem.message); end; ', ...
             'again = support.call(support.with(s, ''Backend'', ''auto'')); ', ...
             'disp([''same '', num2str(support.misfit(again, image) < 0.005)]); clear TUI_Main; exit(0); '];
    % Octave forks only within a function.
    code = ['fflush(stdout); pid = feval(@() fork()); if pid == 0; ', child, 'end; [~, status] = waitpid(pid); ', ...
            'assert(status == 0 && isequal(support.frame(s.RfData), image))'];
    [status, output] = system(['timeout 60 env ', afterUpload(testCase, code)]);
    verifyEqual(testCase, status, 0, output);
    verifySubstring(testCase, output, 'reached the end');
    % The child must leave its parent's handles alone, and the stand-in driver finds them when the child ends.
    verifyEqual(testCase, strjoin(regexp(output, '(?<=stand-in driver: )[^\n]*', 'match')), ...
                repmat('handles left at exit', support.isStandIn()), output);
    verifySubstring(testCase, output, 'TUI:noSession');
    verifySubstring(testCase, output, 'same 1');
    verifyEqual(testCase, ~isempty(strfind(output, 'is a fork of')), strcmp(support.backend(), 'gpu'), output);
end

function testAnInterruptLeavesTheSession(testCase)
    code = ['rf = repmat(s.RfData, 1, 1, 1, 200); system(sprintf(''(sleep 0.5; kill -INT %d) &'', getpid())); ', ...
            'unwind_protect; for i = 1:1e5; support.frame(rf); end; unwind_protect_cleanup; ', ...
            'disp([''usable '', num2str(i < 1e5 && isequal(support.frame(s.RfData), image))]); end_unwind_protect'];
    [~, output] = system(afterUpload(testCase, code));
    verifySubstring(testCase, output, 'usable 1');
end

function testAFaultOfOurOwnIsAnErrorAndKeepsTheSessions(testCase)
    % A driver with none of its functions makes the CUDA bindings panic.
    code = ['try; support.call(support.with(s, ''Backend'', ''gpu'')); catch problem; ', ...
            'disp([problem.identifier, '' '', problem.message]); end; assert(isequal(support.frame(s.RfData), image))'];
    command = regexprep(afterUpload(testCase, code), '^TUI_TEST_BACKEND=\w+', 'TUI_TEST_BACKEND=cpu');
    [~, tidy] = support.scratch(); %#ok<ASGLU>
    symlink(regexp(fileread('/proc/self/maps'), '/\S*/libm[.-]\S*', 'match', 'once'), 'libcuda.so');
    output = support.succeeds(testCase, ['LD_LIBRARY_PATH="$PWD" ', command]);
    facts = 'TUI:internal .*fault of its own.*cuDriverGetVersion.*sessions are kept';
    verifyEqual(testCase, numel(regexp(output, facts)), 1, output);
end
