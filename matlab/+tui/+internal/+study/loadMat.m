function stored = loadMat(file)
    % LOADMAT  A MAT file's variables, or the fields of the one struct that is all it holds.

    % MATLAB takes a file with another ending for text. Octave, told that it is a MAT file, refuses version 7.3.
    inputs = [{tui.internal.noOption(file)}, repmat({'-mat'}, 1, ~tui.internal.isOctave())]; %#ok<NASGU>
    [message, identifier] = lastwarn();
    restore = onCleanup(@() lastwarn(message, identifier));
    try
        [printed, stored] = evalc('load(inputs{:})');
    catch problem
        if tui.internal.isOctave() && (strncmp(problem.message, 'no such file, ', 14) || ...
                                       ~isempty(strfind(problem.message, 'function handle'))) %#ok<STREMP>
            saveAgain(file, 'it holds function handles, as a workspace does after VSX has run');
        end
        unreadable(file, problem.message);
    end
    if ~isstruct(stored)
        unreadable(file, 'it is a table of numbers');
    end
    values = struct2cell(stored);
    if isscalar(values) && isstruct(values{1}) && isscalar(values{1})
        stored = values{1};
    end
    % Octave skips what version 7.3 stores by reference. That does no harm if the recording is in plain arrays.
    names = lower(strrep(fieldnames(stored), '_', ''));
    if ~isempty(strfind(printed, 'unknown datatype')) && ... %#ok<STREMP>
        (any(ismember({'trans', 'receive'}, names)) || ~any(ismember({'rfdata', 'rf', 'iq'}, names)))
        saveAgain(file, 'it is of version 7.3, and has struct arrays or cells');
    end
end

function unreadable(file, cause)
    error('TUI:file', ['%s cannot be read as a MAT file (%s), and is no HDF5 file. If it is whole, and ', ...
                       'yours to read, save it again with -v7, or read it yourself, as in a ''Loader''.'], file, cause);
end

function saveAgain(file, cause)
    [~, stem, extension] = fileparts(file);
    name = strrep([stem, extension], '''', '''''');
    error('TUI:file', ['Octave cannot read %s, because %s. Save what TUI needs again in MATLAB: w = load(''%s'', ', ...
                       '''Trans'', ''TX'', ''TW'', ''Receive'', ''Event'', ''SeqControl'', ''Resource'', ', ...
                       '''RcvData''); save(''plain.mat'', ''-struct'', ''w'', ''-v7''). If it is no Verasonics ', ...
                       'workspace, name your own variables.'], file, cause, name);
end
