function answer = isOutOfMemory(problem)
    % ISOUTOFMEMORY  Whether a caught error says that the memory ran out, in the module or in either host.

    ids = {'TUI:tooLarge', 'Octave:out-of-memory', 'Octave:bad-alloc', 'MATLAB:nomem', ...
           'MATLAB:array:SizeLimitExceeded'};
    % With no room to load the module, to read a function or to triangulate a list, a host gives no identifier.
    words = {'failed to map segment', 'cannot map zero-fill pages', 'annot allocate memory', ...
             'out of dynamic memory', 'qhull failed'};
    isWorded = any(cellfun(@(word) ~isempty(strfind(problem.message, word)), words));
    answer = any(strcmp(problem.identifier, ids)) || (isWorded && ~strncmp(problem.identifier, 'TUI:', 4));
end
