function recording = standingDefaults(recording, job)
    % STANDINGDEFAULTS  Say where a default stands in for the start time, a speed or the frequency that IQ was mixed
    %   down with. A file that has Unused variables may hold the true value under any name, so they are all named.

    inputs = tui.internal.study.layered(tui.internal.study.forRecording(job, recording), recording.Inputs);
    hasBone = any(isfield(inputs, tui.internal.setup.namesOf('Bone'))) && ...
        isequal(tui.internal.field(inputs, 'NumberOfSurfaces', 2), 2);
    isIq = isnumeric(recording.RfData) && ~isreal(recording.RfData);
    defaults = {'StartTime', '0', true; 'WaterSoundSpeed', '1540 m/s', true; 'BrainSoundSpeed', 'the scalp''s', hasBone
                'DemodulationFrequency', 'the centre frequency', isIq};
    names = defaults(:, 1)';
    isAssumed = ismember(names, recording.Assumed) & (isfield(recording.Inputs, names) | ~isfield(inputs, names));
    stands = [defaults{:, 3}] & (isAssumed | ~isfield(inputs, names)) & ~isfield(job.Inputs, names) & ...
        ~ismember(names, job.Removed);
    listed = @(chosen) strjoin(strcat(names(chosen), {' ('}, defaults(chosen, 2)', ')'), ', ');

    % A file whose only speeds of soft tissue are the default agrees with it.
    [shown, numbers] = described(recording.Unused, 0);
    speeds = numbers(numbers > 1300 & numbers < 1700);
    stands(2) = stands(2) && (isempty(speeds) || any(speeds ~= 1540));
    if any(stands) && any(cellfun(@couldDiffer, struct2cell(recording.Unused)))
        speed = speeds(find(speeds ~= 1540 & stands(2), 1));
        example = repmat(sprintf(', such as ''WaterSoundSpeed'', %g', speed), 1, numel(speed));
        recording.Notes{end + 1} = sprintf(['A default stands in for %s, and these variables of the file were ', ...
                                            'not used: %s. Give the true value as a pair%s, or [] to keep the ', ...
                                            'default.'], listed(stands), shown, example);
    elseif any(stands & isAssumed) && recording.IsWhole
        tui.internal.warn('TUI:assumed', ['tui.read: a default stands in for %s, which the file lacks. Give the ', ...
                                          'true value as a pair, or [] to keep the default.'], ...
                          listed(stands & isAssumed));
    end
end

function could = couldDiffer(value)
    % A remark is no setting, and a number that is a default changes nothing.
    if tui.internal.isText(value)
        could = any(ismember(char(value), '0123456789'));
    else
        could = ~isempty(value) && ~isequal(value, 0) && ~isequal(value, 1540);
    end
end

function [shown, numbers] = described(variables, depth)
    % The names, with the values of single numbers, and what structs hold in brackets.
    [names, numbers] = deal(fieldnames(variables)', []);
    most = 40 / 2^depth;
    for k = 1:min(numel(names), most)
        value = variables.(names{k});
        if isnumeric(value) && isscalar(value) && isreal(value)
            numbers(end + 1) = full(double(value)); %#ok<AGROW>
            names{k} = sprintf('%s = %g', names{k}, numbers(end));
        elseif isstruct(value) && isscalar(value) && depth < 2
            [inner, held] = described(value, depth + 1);
            [names{k}, numbers] = deal(sprintf('%s (%s)', names{k}, inner), [numbers, held]);
        end
    end
    shown = strjoin([names(1:min(end, most)), repmat({'and more'}, 1, numel(names) > most)], ', ');
end
