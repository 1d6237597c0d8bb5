function tests = functiontests(locals)
    % FUNCTIONTESTS  The local functions of a test file, for RUNTESTS.

    tests = locals;
end
