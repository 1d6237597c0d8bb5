function verifySubstring(testCase, actual, part)
    % VERIFYSUBSTRING  The text must hold the part.

    verifyTrue(testCase, ~isempty(strfind(actual, part)), sprintf('''%s'' lacks ''%s''.', actual, part));
end
