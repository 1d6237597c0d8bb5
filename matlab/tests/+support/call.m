function [image, info] = call(s, transfer)
    % CALL  TUI_Main on a scene, uploading unless TRANSFER says otherwise. It must run on the back end asked for.

    if nargin < 2
        transfer = 1;
    end
    [image, ~, info] = TUI_Main(transfer, s.Setup, s.MediumX, s.MediumZ, s.LensIndex, ...
                                s.RfData, s.Dir, s.LensArrivalTime, s.ElementX, s.ElementZ);
    if isfield(s.Setup, 'Backend') && ~strcmpi(s.Setup.Backend, 'auto')
        assert(strcmpi(info.Backend, s.Setup.Backend), 'The call ran on the %s.', info.Backend);
    end
end
