function s = without(s, varargin)
    % WITHOUT  A scene that lacks some Setup fields.

    s.Setup = rmfield(s.Setup, varargin);
end
