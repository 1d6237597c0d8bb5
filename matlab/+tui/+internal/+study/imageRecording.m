function [imager, image, info, notes] = imageRecording(recording, job)
    % IMAGERECORDING  Image what TUI.INTERNAL.STUDY.LOADRECORDING gives, less the guesses that TUI_Main refuses.
    %   NOTES are sentences on the file's settings that were not used.

    [own, guesses] = deal(recording.Inputs, recording.Guesses);
    [dropped, reasons] = deal(cell(1, 0));
    job = tui.internal.study.forRecording(job, recording);
    while true
        inputs = tui.internal.study.layered(job, recording.Defaults, own);
        % The image is for a file, so it comes to the host.
        imager = tui.Imager(inputs, inputs.MediumX, inputs.MediumZ, 'OutputDevice', []);
        % Only the probe's own lens may go unused with no warning.
        imager.ProbeLens = rmfield(job.Probe, setdiff(fieldnames(job.Probe), tui.internal.setup.namesOf('Lens')));
        try
            [image, info] = imager.reconstruct(recording.RfData);
            break
        catch problem
            refused = any(strcmp(problem.identifier, {'TUI:class', 'TUI:size', 'TUI:value', 'TUI:missingField'}));
            if ~refused || isempty(fieldnames(guesses))
                giveUp(problem, sentences(dropped, reasons, problem.message));
            end
        end
        names = blamed(fieldnames(guesses)', problem.message);
        dropped{end + 1} = strjoin(cellfun(@(name) guesses.(name), names, 'UniformOutput', false), ', '); %#ok<AGROW>
        reasons{end + 1} = problem.message; %#ok<AGROW>
        [own, guesses] = deal(rmfield(own, names), rmfield(guesses, names));
    end
    notes = [recording.Notes, sentences(dropped, reasons, '')];
end

function names = blamed(guesses, message)
    % The first guess that a refusal names. Else those of the layer that it names, such as a thickness with no speed;
    % else those that call for other fields; else all.
    words = regexp(message, '\w+', 'match');
    names = words(find(ismember(words, guesses), 1));
    for part = {'Lens', 'Bone', 'Times'}
        ofPart = tui.internal.setup.namesOf(part{1});
        if isempty(names) && any(ismember(words, ofPart))
            names = guesses(ismember(guesses, ofPart));
        end
    end
    if isempty(names)
        names = guesses(ismember(guesses, {'ProcessingType', 'OutputType'}));
    end
    if isempty(names)
        names = guesses;
    end
end

function notes = sentences(dropped, reasons, last)
    % A refusal that is still there at the LAST try was no fault of the guesses.
    sentence = @(names, reason) sprintf('The file''s %s was not used, because TUI_Main refused it: %s', names, reason);
    helped = ~strcmp(reasons, last);
    notes = reshape(cellfun(sentence, dropped(helped), reasons(helped), 'UniformOutput', false), 1, []);
end

function giveUp(problem, notes)
    if isempty(notes)
        rethrow(problem);
    end
    error(struct('identifier', problem.identifier, 'message', strjoin([{problem.message}, notes], ' ')));
end
