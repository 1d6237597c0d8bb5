function [name, names, parts] = inputName(spelling)
    % INPUTNAME  The manual's name for a field of Setup or an input of the geometry, in any spelling; '' for others.
    %   NAMES lists them all. PARTS says what each describes, such as 'Lens', 'Bone', 'Times', 'Filter' or 'Geometry'.
    %   The module's table of settings gives all this.

    persistent list
    if isempty(list)
        settings = TUI_Main('settings');
        list = [{settings.Name}; {settings.Spelling}; {settings.Part}];
    end
    [names, parts] = deal(list(1, :), list(3, :));
    name = ['', names{any(strcmpi(spelling, list(1:2, :)), 1)}];
end
