function rf = firstFrame(inputs, rf)
    % FIRSTFRAME  The first frame of RfData, on the host, where its shape shows the frames. TUI_Main checks the rest.

    if isfield(inputs, 'AcquisitionStart') && ndims(rf) == 3
        rf = rf(:, :, 1);
    elseif ndims(rf) == 4 && ~isempty(rf)
        % Indexing would make real RF of IQ whose Q is all zero, which is no frame to measure anyway.
        rf = rf(:, :, :, 1);
    end
    rf = tui.internal.onHost(rf);
end
