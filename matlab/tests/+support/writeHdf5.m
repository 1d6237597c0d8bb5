function writeHdf5(testCase, files) %#ok<INUSD>
    % WRITEHDF5  Have h5py write some files, in the Python that TUI_TEST_PYTHON names.
    %   FILES has rows of a name and its items. Those are rows of a path, its values and how many axes they have. A path
    %   such as 'group@class' is an attribute.

    python = getenv('TUI_TEST_PYTHON');
    assumeTrue(testCase, ~isempty(python), 'TUI_TEST_PYTHON names no Python with h5py');
    list = [tempname(), '.mat'];
    save(list, 'files', '-v6');
    tidy = onCleanup(@() delete(list));
    program = fullfile(fileparts(fileparts(mfilename('fullpath'))), 'write_hdf5.py');
    [failed, output] = system(strjoin(cellfun(@support.shellWord, {python, program, list}, 'UniformOutput', false)));
    verifyEqual(testCase, failed, 0, output);
end
