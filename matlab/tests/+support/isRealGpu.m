function real = isRealGpu()
    % ISREALGPU  Whether the tests run on a GPU, and not on the CPU or the stand-in driver.

    [~, info] = support.call(support.scene(1, 'SessionId', 999));
    TUI_Main('release', 999);
    real = strcmp(info.Backend, 'gpu') && ~strncmp(info.DeviceName, 'Stand-in', 8);
end
