function verifyEqual(testCase, actual, expected, varargin)
    % VERIFYEQUAL  As in MATLAB, class, size and complexity must match too. Takes 'AbsTol', and a diagnostic last.

    tolerance = 0;
    if numel(varargin) >= 2
        assert(strcmp(varargin{1}, 'AbsTol'), 'The shim takes AbsTol alone.');
        % MATLAB ignores a tolerance of another class than the values.
        tolerance = double(varargin{2}) * isa(varargin{2}, class(expected));
        varargin(1:2) = [];
    end
    describe = @(value) sprintf('%s %s', mat2str(size(value)), class(value));
    note = sprintf(' %s', varargin{:});
    verifyTrue(testCase, strcmp(describe(actual), describe(expected)) && iscomplex(actual) == iscomplex(expected), ...
               sprintf('%s is not %s, or only one is complex.%s', describe(actual), describe(expected), note));
    if isstruct(expected)
        verifyEqual(testCase, fieldnames(actual), fieldnames(expected));
        verifyEqual(testCase, struct2cell(actual), struct2cell(expected));
    elseif iscell(expected)
        cellfun(@(one, other) verifyEqual(testCase, one, other), actual, expected);
    elseif ischar(expected)
        verifyTrue(testCase, strcmp(actual, expected), sprintf('''%s'' is not ''%s''.%s', actual, expected, note));
    else
        near = abs(double(actual) - double(expected)) <= tolerance;
        k = find(~(actual == expected | near | (isnan(actual) & isnan(expected))), 1);
        verifyTrue(testCase, isempty(k), ...
                   sprintf('value %d is %s, not %s.%s', k, num2str(actual(k), 9), num2str(expected(k), 9), note));
    end
end
