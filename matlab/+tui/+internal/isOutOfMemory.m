function answer = isOutOfMemory(problem)
    % ISOUTOFMEMORY  Whether a caught error says that the memory ran out, in the module or in either host.

    ids = {'TUI:tooLarge', 'Octave:out-of-memory', 'Octave:bad-alloc', 'MATLAB:nomem', ...
           'MATLAB:array:SizeLimitExceeded'};
    % With no room to load the module, a host has only the system's words for it.
    words = {'failed to map segment', 'cannot map zero-fill pages', 'annot allocate memory'};
    isWorded = any(cellfun(@(word) ~isempty(strfind(problem.message, word)), words));
    answer = any(strcmp(problem.identifier, ids)) || (isWorded && ~strncmp(problem.identifier, 'TUI:', 4));
end
