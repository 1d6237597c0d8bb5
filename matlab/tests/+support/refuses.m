function refuses(testCase, action, id, varargin)
    % REFUSES  The action must raise the error ID, with each of the other arguments in its message.

    problem = struct('identifier', 'none', 'message', 'Nothing was raised.');
    try
        action();
    catch caught
        problem = caught;
    end
    verifyEqual(testCase, problem.identifier, id, [problem.message, ' Expected: ', strjoin(varargin, ', ')]);
    for k = 1:numel(varargin)
        verifySubstring(testCase, problem.message, varargin{k});
    end
end
