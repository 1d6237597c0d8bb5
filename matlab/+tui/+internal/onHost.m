function value = onHost(value)
    % ONHOST  A gpuArray's values, for the toolbox's own code, which runs on the host. Anything else stays as it is.

    if isa(value, 'gpuArray')
        value = gather(value);
    end
end
