function shots = someShots(shots, wanted)
    % SOMESHOTS  The WANTED rows of each field of a list of shots.

    shots = structfun(@(values) values(wanted(:), :), shots, 'UniformOutput', false);
end
