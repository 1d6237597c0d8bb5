function s = with(s, varargin)
    % WITH  A scene with some inputs or Setup fields changed, by name-value pairs.

    for k = 1:2:numel(varargin)
        if isfield(s, varargin{k})
            s.(varargin{k}) = varargin{k + 1};
        else
            s.Setup.(varargin{k}) = varargin{k + 1};
        end
    end
end
