function kinds = kindsOf(varargin)
    % KINDSOF  A number for each row of some arrays, which is the same where they are all the same, NaNs included.

    values = double([varargin{:}]);
    values(isnan(values)) = Inf;
    [~, ~, kinds] = unique(values, 'rows');
    kinds = kinds(:);
end
