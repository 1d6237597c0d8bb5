function [image, info] = frame(rf, setup)
    % FRAME  TUI_Main on what was uploaded, with no other input than SETUP, if that is given.

    if nargin < 2
        setup = [];
    end
    [image, ~, info] = TUI_Main(0, setup, [], [], [], rf, [], [], [], []);
end
