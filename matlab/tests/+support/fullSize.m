function fullSize(testCase)
    % FULLSIZE  Skip a test on the stand-in driver. It is too large for that, and runs on the CPU and on a GPU.

    assumeTrue(testCase, ~support.isStandIn(), 'the stand-in driver is too slow');
    % A large scene can reach outside a buffer, but takes no other path through the kernels.
    assumeTrue(testCase, any(strcmp(getenv('TUI_TEST_SANITIZER'), {'', 'memcheck'})), 'this sanitizer is too slow');
end
