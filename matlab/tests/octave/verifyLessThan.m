function verifyLessThan(testCase, actual, ceiling, varargin)
    % VERIFYLESSTHAN  Every value must be under the ceiling. NaN and an empty array are not.

    verifyTrue(testCase, ~isempty(actual) && all(actual(:) < ceiling(:)), ...
               sprintf('%s is not under %s.%s', mat2str(actual, 4), mat2str(ceiling, 4), sprintf(' %s', varargin{:})));
end
