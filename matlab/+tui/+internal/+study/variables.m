function inputs = variables(stored)
    % VARIABLES  A MAT file's variables as inputs of the module, which reads no cells: those of RcvData go as structs.

    buffers = [];
    if isfield(stored, 'RcvData') && ~isempty(stored.RcvData)
        buffers = struct('Data', stored.RcvData);
    end
    inputs = {'variables', stored, 'buffers', buffers};
end
