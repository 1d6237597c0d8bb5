function taken = warningLog(entry)
    % WARNINGLOG  The latest warnings of TUI.INTERNAL.WARN. LASTWARN has only one, and in Octave none that is off.
    %   WARNINGLOG(entry) adds an Identifier and a Message. taken = WARNINGLOG() returns a row of them, and empties it.

    persistent entries
    taken = [struct('Identifier', cell(1, 0), 'Message', cell(1, 0)), entries];
    entries = [];
    if nargin > 0
        entries = [taken(max(1, end - 30):end), entry];
    end
end
