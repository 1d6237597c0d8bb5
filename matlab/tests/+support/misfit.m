function ratio = misfit(actual, expected)
    % MISFIT  The rms difference of two arrays of one size, over the rms of the second.

    assert(isequal(size(actual), size(expected)), 'The sizes differ.');
    ratio = norm(double(actual(:)) - double(expected(:))) / norm(double(expected(:)));
end
