function name = nameBytes(file)
    % NAMEBYTES  A file's name as the module takes it. In Octave it need not be text in any encoding.

    if tui.internal.isOctave()
        name = uint8(feval('tilde_expand', file));
    else
        name = unicode2native(tui.internal.absolute(file), 'UTF-8');
    end
end
