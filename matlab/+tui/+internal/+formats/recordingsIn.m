function [readers, contents] = recordingsIn(h)
    % RECORDINGSIN  A function for each UFF, zea or PICMUS recording in an HDF5 file, which gives its source.
    %   They may lie in groups of the user's own. CONTENTS describes the file's first few arrays and objects of UFF.

    objects = h.outline();
    [paths, classes] = deal([{''}, {objects.Path}], [{''}, {objects.Class}]);
    holds = @(name) ismember(cellfun(@(path) [path, '/', name], paths, 'UniformOutput', false), paths);
    [hasData, hasSequence, hasProbe] = deal(holds('data'), holds('sequence'), holds('probe'));
    % A list of UFF's objects has their class too, and a file that was written by hand may have no classes.
    isUff = (hasData & hasSequence & hasProbe) | ...
        (strcmp(classes, 'uff.channel_data') & (hasData | hasSequence | hasProbe));
    % The outline does not follow links.
    isZea = holds('data/raw_data');
    for k = find(hasData & holds('scan') & ~isZea)
        isZea(k) = h.has([paths{k}, '/data/raw_data']);
    end
    kinds = {@tui.internal.formats.uff, @tui.internal.formats.picmus, @tui.internal.formats.zea};
    [isRecording, kind] = max([isUff; holds('angles') & holds('data/real'); isZea], [], 1);
    readers = {};
    for k = find(isRecording)
        [reader, path] = deal(kinds{kind(k)}, paths{k});
        readers{end + 1} = @() reader(h, path); %#ok<AGROW>
    end
    if nargout > 1 && isempty(readers)
        leaves = objects(~[objects.IsGroup] | strncmp({objects.Class}, 'uff.', 4));
        contents = [arrayfun(@(object) shown(h, object), leaves(1:min(end, 12)), 'UniformOutput', false), ...
                    repmat({'more'}, 1, numel(leaves) > 12), repmat({'no arrays'}, 1, isempty(leaves))];
    else
        contents = {};
    end
end

function text = shown(h, object)
    text = object.Path;
    if object.IsGroup
        text = sprintf('%s (%s)', text, object.Class);
        return
    end
    try
        shape = fliplr(getfield(h.describe(text), 'Size'));
        text = [text, repmat([' ', mat2str(shape)], 1, ~isempty(shape))];
    catch
        % It is a link that leads nowhere.
    end
end
