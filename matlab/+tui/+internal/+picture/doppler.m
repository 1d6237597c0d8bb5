function flow = doppler(options, checked)
    % DOPPLER  TUI.SHOW's Power and Velocity, and the Strongest power. CHECKED(name, values) sees to their size.

    flow = struct('Power', [], 'Velocity', []);
    for name = {'Power', 'Velocity'}
        if ~isempty(options.(name{1}))
            flow.(name{1}) = checked(name{1}, options.(name{1}));
        end
    end
    if ~isreal(flow.Power) || ~isreal(flow.Velocity) || any(flow.Power(:) < 0) || ...
        any(isinf([flow.Power(:); flow.Velocity(:)]))
        error('TUI:value', ['tui.show: Power or Velocity is complex or infinite, or Power is negative; ', ...
                            'expected the outputs of TUI_Main, not decibels.']);
    end
    flow.Strongest = max([flow.Power(:); realmin]);
end
