function data = recording(testCase, name)
    % RECORDING  Load a data file: one that TUI ships, or else one from TUI_DATA. Skips the test if it is absent.
    %   With TUI_TEST_NEEDS_DATA set, as in CI, the test fails instead.

    persistent loaded
    shipped = tui.internal.toolboxFolder('examples', 'data');
    places = {fullfile(shipped, [name '.mat']), fullfile(getenv('TUI_DATA'), [name '.mat'])};
    places = places(cellfun(@(place) exist(place, 'file') == 2, places));
    assert(~isempty(places) || isempty(getenv('TUI_TEST_NEEDS_DATA')), '%s.mat is not in TUI_DATA.', name);
    assumeTrue(testCase, ~isempty(places), [name '.mat is not in TUI_DATA']);
    [~, key] = fileparts(name);
    if ~isfield(loaded, key)
        loaded.(key) = load(places{1});
    end
    data = loaded.(key);
end
