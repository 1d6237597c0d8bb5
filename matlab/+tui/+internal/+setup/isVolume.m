function yes = isVolume(inputs)
    % ISVOLUME  Whether the inputs of an upload take 3-D rays: they have a MediumY, or elements at more than one y.

    y = tui.internal.field(inputs, 'ElementY', []);
    yes = ~isempty(tui.internal.field(inputs, 'MediumY', [])) || (isnumeric(y) && any(diff(double(y(:))) ~= 0));
end
