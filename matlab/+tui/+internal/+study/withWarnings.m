function entry = withWarnings(entry, info)
    % WITHWARNINGS  Give a file's entry in the report of TUI.BATCH the warnings in its result's Info, the last first.

    if isfield(info, 'Warnings')
        warnings = info.Warnings;
    else
        warnings = ofTheSkull(info);
    end
    if ~isempty(warnings)
        [entry.Identifier, entry.Message] = deal(warnings(end).Identifier, strjoin({warnings(end:-1:1).Message}, ' '));
    end
end

function warnings = ofTheSkull(info)
    % Release 0.3 stored no warnings, but its Surfaces say what was wrong with them.
    warnings = struct('Identifier', '', 'Message', ['The result is from a release that stored no warnings. To ', ...
                                                    'have them all, give ''Overwrite'', true.']);
    surfaces = tui.internal.field(info, 'Surfaces', struct());
    if all(isfield(surfaces, {'Found', 'Doubt'}))
        doubts = {surfaces(~cellfun('isempty', {surfaces.Doubt})).Doubt};
        if ~isempty(doubts)
            kinds = {'TUI:surfaceNotFound', 'TUI:doubtfulSurface'};
            warnings(2) = struct('Identifier', kinds{1 + all([surfaces.Found])}, 'Message', doubts{1});
        end
    end
end
