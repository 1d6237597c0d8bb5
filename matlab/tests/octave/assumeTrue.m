function assumeTrue(~, condition, reason)
    % ASSUMETRUE  Skip the test unless the condition holds.

    if ~condition
        error('shim:skip', '%s', reason);
    end
end
