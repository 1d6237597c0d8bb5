function check_syntax(files)
    % CHECK_SYNTAX  Raise an error if any of the files uses what Octave has and MATLAB does not. Runs in Octave.

    % Octave's parser knows its own operators. These are the other habits that miss_hit lets through.
    habits = {'\<end(if|for|while|function|switch|_try_catch)\>', 'a named end'
              '\<(unwind_protect|until)\>', 'an Octave block'
              '[)\]][({]', 'indexing a result'
              '(?<![\w.])(printf|puts|fputs|fdisp|ifelse|merge|numfields|isargout|print_usage|postpad|prepad)\>', ...
              'an Octave function'
              '["#]', 'a double quote or a #'};
    problems = {};
    for file = files(:)'
        state = warning('error', 'Octave:language-extension');
        try
            builtin('__parse_file__', file{1});
        catch problem
            problems{end + 1} = problem.message;
        end
        warning(state);
        lines = strsplit(fileread(file{1}), newline(), 'CollapseDelimiters', false);
        % Text, comments, anonymous functions' parameters and dynamic field names go first.
        code = regexprep(lines, {'(?<![\w)\]}.''])''([^'']|'''')*''', '(%|\.\.\.).*', '[@.]\([^()]*\)'}, ...
                         {'0', '', ' '});
        for k = 1:size(habits, 1)
            for line = find(~cellfun(@isempty, regexp(code, habits{k, 1}, 'once')))
                problems{end + 1} = sprintf('%s:%d: %s', file{1}, line, habits{k, 2});
            end
        end
    end
    assert(isempty(problems), 'Not valid in MATLAB:\n%s', strjoin(problems, newline()));
    fprintf('%d files are free of Octave-only syntax\n', numel(files));
end
