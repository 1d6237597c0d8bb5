function image = magnitude(caller, image)
    % MAGNITUDE  Check that an image is an envelope or complex, and return its magnitude.

    if isreal(image) && any(image(:) < 0)
        error('TUI:value', ['%s: the image has negative values; expected an envelope or a complex image, ', ...
                            'not decibels or a velocity.'], caller);
    elseif ~all(isfinite(image(:)))
        error('TUI:value', '%s: the image has NaN or Inf; expected finite values. Set those pixels to 0.', caller);
    end
    image = abs(image);
end
