function pairs = asPairs(inputs)
    % ASPAIRS  A struct's fields as name-value pairs. Octave copies a struct that it hands to a MEX file, but no array.

    pairs = [fieldnames(inputs), struct2cell(inputs)]';
    pairs = reshape(pairs, 1, []);
end
