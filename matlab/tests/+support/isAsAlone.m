function isAsAlone(testCase, image, alone)
    % ISASALONE  Verify a frame of an ensemble against that frame ALONE. Only a GPU may round them differently.

    if strcmp(support.backend(), 'gpu')
        verifyLessThan(testCase, support.misfit(image, alone), 1e-3);
    else
        verifyEqual(testCase, image, alone);
    end
end
