function record(name, values)
    % RECORD  Print a measured figure, if TUI_TEST_FIGURES is set. docs/reference/accuracy.md quotes some.

    if ~isempty(getenv('TUI_TEST_FIGURES'))
        fprintf('    figure: %s %s\n', name, mat2str(double(values), 3));
    end
end
