function file = fixture(name)
    % FIXTURE  The path of one of the tests' own files of channel data.

    file = fullfile(fileparts(fileparts(mfilename('fullpath'))), 'data', 'formats', name);
end
