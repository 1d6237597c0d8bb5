function tests = testBuild()
    % TESTBUILD  What tui.build asks of cargo, and what it refuses. tests/install/run has the real builds.
    tests = functiontests(localfunctions());
end

function write(file, text)
    stream = fopen(file, 'w');
    fprintf(stream, '%s', text);
    fclose(stream);
end

function testAFolderOfAnyName(testCase)
    headers = '';
    if tui.internal.isOctave()
        headers = feval('__octave_config_info__', 'octincludedir');
    end
    assumeTrue(testCase, isfile(fullfile(headers, 'mex.h')), 'this needs Octave and its headers');
    [here, tidy] = support.scratch(); %#ok<ASGLU>
    folder = fullfile(here, 'it''s "50%d" $HOME `touch ran` & \n*');
    command = support.copyToolbox(testCase, folder);
    source = fullfile(folder, 'source');
    mkdir(fullfile(source, 'kernels'));
    write(fullfile(source, 'kernels', 'sum.cu'), '');
    % This cargo's product is the list of its arguments, of which the last is the target's folder.
    write('cargo', strjoin({'#!/bin/sh', '[ "$1" = build ] || exit 0', 'for target; do :; done', ...
                            'mkdir -p "$target/release"', 'printf ''%s\n'' "$@" >"$target/release/libtui.so"'}, ...
                           newline()));
    output = support.succeeds(testCase, ['chmod +x cargo; CARGO_TARGET_DIR= PATH="$PWD:$PATH" ', command('tui.build')]);
    verifySubstring(testCase, output, ['Built ', fullfile(folder, 'TUI_Main.mex')]);
    given = strsplit(strtrim(fileread(fullfile(folder, 'TUI_Main.mex'))), newline());
    verifyEqual(testCase, given(end - 3:end), ...
                {'--manifest-path', fullfile(source, 'Cargo.toml'), '--target-dir', fullfile(source, 'target', 'mex')});
    verifyTrue(testCase, ~isfile('ran'));
end

function testOctaveOnWindowsIsNotSupported(testCase)
    code = ['function yes = ispc(); yes = true; end; ', ...
            'try; tui.build(); catch problem; disp([problem.identifier, problem.message]); end; assert(~tui.doctor())'];
    output = support.succeeds(testCase, support.octave(testCase, code));
    verifySubstring(testCase, output, 'TUI:buildtui.build does not support Octave on Windows. Use MATLAB');
    verifyTrue(testCase, ~isempty(regexp(output, 'failed +Host [^\n]*not supported\s*-> Use MATLAB', 'once')), output);
end
