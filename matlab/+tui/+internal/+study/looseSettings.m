function found = looseSettings(stored, job, ofScanner)
    % LOOSESETTINGS  The settings among a MAT file's variables, as the fields of a recording.
    %   A workspace holds all sorts, so only a variable that describes the acquisition is surely a setting. The others
    %   are guesses. OFSCANNER says that the acquisition is known from elsewhere.

    found = tui.internal.study.blankRecording();
    facts = [tui.internal.study.acquisitionNames(), {'FrameRate', 'PulseRepetitionFrequency'}];
    variables = fieldnames(stored)';
    [names, exact] = cellfun(@meaning, variables, 'UniformOutput', false);
    exact = [exact{:}];
    found.Unused = rmfield(stored, variables(~cellfun('isempty', names) | ...
                                             ismember(lower(variables), {'setup', 'framesinfile'})));
    % Where two variables give one setting, the one that is spelt as in the manual comes first.
    for k = [find(exact), find(~exact & ~cellfun(@isempty, names))]
        [variable, name, value] = deal(variables{k}, names{k}, stored.(variables{k}));
        [everyday, plausible] = everydayWord(name, value);
        isFact = any(strcmp(name, facts));
        % A scanner's script has its own units, and its frameRate counts the buffer's frames.
        ofScript = ofScanner && isFact && ~exact(k) && ~strcmp(name, 'PulseRepetitionFrequency');
        if isempty(value) || ~plausible || ofScript
            continue
        elseif isSettled(name, job)
            found.Overruled.(name) = value;
        elseif isfield(found.Inputs, name)
            if isequaln(found.Inputs.(name), value)
                continue
            elseif isFact && ~ofScanner
                error('TUI:value', '%s and another variable both give %s, and differ. Pick one in a ''Loader''.', ...
                      variable, name);
            else
                found.Notes{end + 1} = sprintf('The file''s %s was not used, because another variable gives %s.', ...
                                               variable, name);
            end
        elseif any(strcmp(name, {'Dir', 'LensIndex', 'LensArrivalTime'}))
            if exact(k)
                found.Notes{end + 1} = sprintf(['The file''s %s was not used, because it belongs to the pixels ', ...
                                                'that it was made for. Give it as a pair, or in a ''Loader''.'], name);
            end
        elseif everyday && ~exact(k)
            found.Notes{end + 1} = sprintf('The file''s %s was not used. If it is a setting, spell it %s.', ...
                                           variable, name);
        else
            found.Inputs.(name) = value;
            if ofScanner || ~isFact
                found.Guesses.(name) = variable;
            end
        end
    end
end

function [name, exact] = meaning(variable)
    % Letter case and underscores do not count, tx stands for Transmit, and prf for PulseRepetitionFrequency.
    spelling = strrep(variable, '_', '');
    if strncmpi(spelling, 'tx', 2)
        spelling = ['Transmit', spelling(3:end)];
    elseif strcmpi(spelling, 'prf')
        spelling = 'PulseRepetitionFrequency';
    end
    [name, names] = tui.internal.inputName(spelling);
    if isempty(name)
        name = ['', names{strcmpi(spelling, strrep(names, '_', ''))}];
    end
    exact = ~isempty(name) && any(strcmp(variable, {name, strrep(name, 'Lense', 'Lens')}));
end

function [everyday, plausible] = everydayWord(name, value)
    % Scripts use these words for other things, and most of those are of another class.
    everyday = true;
    switch name
        case {'Window', 'Keep', 'Beamformer'}
            plausible = tui.internal.isText(value);
        case 'Bandwidth'
            plausible = isnumeric(value) && isscalar(value);
        case 'LensCorrection'
            plausible = isnumeric(value);
        case 'Surfaces'
            plausible = isstruct(value);
        case 'Dir'
            plausible = isnumeric(value) || islogical(value);
        otherwise
            [everyday, plausible] = deal(false, true);
    end
end

function settled = isSettled(name, job)
    % Whether the user has said all there is to say of a setting. The pixels and the machine are always the user's.
    has = @(part) any(isfield(job.Inputs, tui.internal.setup.namesOf(part)));
    own = [fieldnames(job.Inputs)', job.Removed, ...
           {'Nx', 'Nz', 'MediumY', 'PixelList', 'Backend', 'Device', 'SessionId'}];
    % A type, or given times, would switch off the medium that the user asks for.
    if has('Bone') || has('Lens') || has('Times')
        own = [own, {'ProcessingType'}];
    end
    if has('Bone')
        own = [own, tui.internal.setup.namesOf('Times')];
    end
    settled = any(strcmp(name, own));
end
