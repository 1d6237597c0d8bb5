function varargout = build()
    % BUILD  Compile TUI_Main for this MATLAB or Octave.
    %   TUI.BUILD compiles the source that came with the toolbox, and puts TUI_Main.<mexext> beside TUI_Main.m.
    %   file = TUI.BUILD returns that name. It takes a minute or two, fetches Rust's libraries the first time, and
    %   needs no CUDA toolkit. It does need
    %
    %     Rust 1.89 or later   From https://rustup.rs, with the linker that it asks for.
    %     libclang             libclang-dev on Debian, LLVM on Windows, and Xcode's tools on macOS.
    %     mex.h                MATLAB has it. For Octave, install octave-dev.
    %
    %   Run it in a fresh host: one that has called the old TUI_Main keeps it, and on Windows locks its file.
    %   Octave on Windows is not supported.
    %
    %   Example:
    %     tui.build
    %
    %   See also TUI.DOCTOR.

    if tui.internal.isOctave() && ispc()
        error('TUI:build', 'tui.build does not support Octave on Windows. Use MATLAB there, or Octave on Linux.');
    end
    % A package holds the source, and a clone holds the toolbox.
    roots = {tui.internal.toolboxFolder('source'), fileparts(tui.internal.toolboxFolder())};
    roots = roots(cellfun(@(root) isfile(fullfile(root, 'kernels', 'sum.cu')), roots));
    if isempty(roots)
        error('TUI:build', 'tui.build found no source beside %s. Unpack the whole package, or clone the project.', ...
              tui.internal.toolboxFolder());
    end
    target = getenv('CARGO_TARGET_DIR');
    if isempty(target)
        target = fullfile(roots{1}, 'target', 'mex');
    end
    [include, library] = hostFolders();
    if ~isfile(fullfile(include, 'mex.h'))
        error('TUI:build', 'tui.build found no mex.h in %s. For Octave, install octave-dev.', include);
    end
    restore = environment('TUI_MEX_INCLUDE', include, 'TUI_MEX_LIB', library, ...
                          'TUI_MANIFEST', fullfile(roots{1}, 'Cargo.toml'), 'TUI_TARGET', target, ...
                          'PATH', [getenv('PATH'), pathsep(), rustupFolder()], ...
                          'LD_LIBRARY_PATH', systemLibraries()); %#ok<NASGU>
    file = tui.internal.toolboxFolder(['TUI_Main.', mexext()]);
    tui.internal.writeWhole('tui.build', file, @(passing) compile(target, passing));
    rehash();
    fprintf('Built %s\n', file);
    varargout(1:nargout) = {file};
end

function [include, library] = hostFolders()
    if strcmp(mexext(), 'mex')
        [include, library] = deal(feval('__octave_config_info__', 'octincludedir'), '');
    elseif ispc()
        [include, library] = deal(fullfile(matlabroot(), 'extern', 'include'), ...
                                  fullfile(matlabroot(), 'extern', 'lib', 'win64', 'microsoft'));
    else
        platform = regexprep(mexext(), {'^mexa64$', '^mex'}, {'glnxa64', ''});
        [include, library] = deal(fullfile(matlabroot(), 'extern', 'include'), fullfile(matlabroot(), 'bin', platform));
    end
end

function folder = rustupFolder()
    % A host that was started from the desktop lacks the shell's path.
    homes = {'HOME', 'USERPROFILE'};
    folder = fullfile(getenv(homes{1 + ispc()}), '.cargo', 'bin');
end

function folders = systemLibraries()
    % MATLAB puts its own older libstdc++ first, with which libclang does not load.
    folders = strsplit(getenv('LD_LIBRARY_PATH'), pathsep());
    folders = strjoin(folders(~strncmp(folders, matlabroot(), numel(matlabroot())) | strcmp(mexext(), 'mex')), ...
                      pathsep());
end

function restore = environment(varargin)
    [names, values] = deal(varargin(1:2:end), varargin(2:2:end));
    before = cellfun(@getenv, names, 'UniformOutput', false);
    restore = onCleanup(@() cellfun(@setenv, names, before));
    cellfun(@setenv, names, values);
end

function compile(target, file)
    % MATLAB runs commands in the user's own shell, which may be tcsh, so they have no redirection.
    [absent, ~] = system('cargo --version');
    if absent
        error('TUI:build', 'tui.build cannot run cargo. Install Rust 1.89 or later from https://rustup.rs.');
    end
    % The shell reads the paths from the environment, so no character in them needs escaping.
    command = ['cargo build --release --locked --features mex ', ...
               '--manifest-path "$TUI_MANIFEST" --target-dir "$TUI_TARGET"'];
    products = {'libtui.so', 'libtui.dylib', 'tui.dll'};
    if ispc()
        command = regexprep(command, '\$(\w+)', '%$1%');
    end
    if system(command) ~= 0
        error('TUI:build', 'The build failed; the cause is printed above. HELP TUI.BUILD lists what it needs.');
    end
    from = fopen(fullfile(target, 'release', products{1 + ismac() + 2 * ispc()}), 'r');
    bytes = fread(from, Inf, '*uint8');
    fclose(from);
    to = fopen(file, 'w');
    written = fwrite(to, bytes);
    if fclose(to) ~= 0 || written ~= numel(bytes)
        error('TUI:file', 'tui.build could not write the MEX file whole. Check that its disk has room.');
    end
end
