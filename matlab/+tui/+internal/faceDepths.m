function depths = faceDepths(faces, sites)
    % FACEDEPTHS  The depths of whole surfaces at rows [x y], as [sites, surfaces], as a simulation takes them.

    depths = tui.internal.core('tui.simulate', 'faceDepths', {'Surfaces', faces, 'sites', sites});
end
