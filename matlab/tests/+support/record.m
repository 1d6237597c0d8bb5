function record(name, values)
    % RECORD  Print a measured figure, if TUI_TEST_FIGURES is set. docs/accuracy.md quotes these.

    if ~isempty(getenv('TUI_TEST_FIGURES'))
        fprintf('    figure: %s %s\n', name, mat2str(double(values), 3));
    end
end
