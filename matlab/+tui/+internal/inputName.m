function [name, names, parts, rivals] = inputName(spelling)
    % INPUTNAME  The manual's name for a field of Setup or an input of the geometry, in any spelling; '' for others.
    %   NAMES lists them all. PARTS says what each describes, such as 'Lens', 'Bone', 'Times', 'Filter' or 'Geometry'.
    %   RIVALS has a row for each two that say one thing in two ways. The module's table of settings gives all this.

    persistent table
    if isempty(table)
        settings = TUI_Main('settings');
        table = [{settings.Name}; {settings.Spelling}; {settings.Part}; {settings.Rival}];
    end
    [names, parts] = deal(table(1, :), table(3, :));
    name = ['', names{any(strcmpi(spelling, table(1:2, :)), 1)}];
    if nargout > 3
        rivals = table([1, 4], ~cellfun('isempty', table(4, :)))';
    end
end
