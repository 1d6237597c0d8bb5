function notes = lookAlikes(stored, inputs)
    % LOOKALIKES  Notes on the variables of a plain MAT file that are no setting, but say that the INPUTS may be wrong.

    notes = cell(1, 0);
    for name = reshape(fieldnames(stored), 1, [])
        values = stored.(name{1});
        if ~isnumeric(values) || ~isreal(values) || isempty(values)
            continue
        end
        switch lower(strrep(name{1}, '_', ''))
            case {'c', 'c0', 'sos', 'soundspeed', 'speedofsound'}
                if ~isfield(inputs, 'WaterSoundSpeed') && values(1) > 1300 && values(1) < 1700 && values(1) ~= 1540
                    notes{end + 1} = sprintf(['The file''s %s was not used. If it is the speed of sound, give ', ...
                                              '''WaterSoundSpeed'', %g.'], name{1}, values(1)); %#ok<AGROW>
                end
            case {'txapod', 'txapodization', 'txapodizations'}
                delays = tui.internal.field(inputs, 'TransmitDelays', []);
                if isnumeric(delays) && numel(delays) == numel(values) && any(values(:) == 0 & ~isnan(delays(:)))
                    notes{end + 1} = sprintf(['The file''s %s was not used. Where an element is off, set ', ...
                                              'TransmitDelays to NaN.'], name{1}); %#ok<AGROW>
                end
        end
    end
end
