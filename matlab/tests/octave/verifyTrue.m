function verifyTrue(~, actual, diagnostic)
    % VERIFYTRUE  As in MATLAB, only a logical scalar passes.

    if nargin < 3
        diagnostic = 'not true';
    end
    if ~(islogical(actual) && isscalar(actual) && actual)
        error('shim:fail', '%s', diagnostic);
    end
end
