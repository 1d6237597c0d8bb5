function [Setup, RfData, count] = exchanged(file, options)
    % EXCHANGED  The recording in a UFF or zea file: a Setup with the elements in it, the frames that OPTIONS ask for,
    %   and how many there are. Each format's reader gives a source:
    %
    %     Setup, Places, Delays   The sampling, a row [x y z] for each element, and a row of seconds for each transmit.
    %     Shape                   [samples, channels, transmits, frames]
    %     Gaps, Firings           As TUI.INTERNAL.FORMATS.TIMED takes them: one gap for all, or [] if none is known.
    %     Read(first, count)      The values of some frames.

    h = tui.internal.formats.hdf5(file);
    source = chosen(h, file, options.Mode);
    [Setup, shape, count] = deal(source.Setup, source.Shape, source.Shape(4));
    inRange = @(values, least, most) all(values(:) >= least & values(:) <= most);
    if ~(inRange(shape, 1, 2^31) && shape(1) <= 2^20 && inRange(source.Places, -1, 1) && ...
         inRange([Setup.StartTime(:); min(source.Delays, [], 2); max(source.Delays, [], 2)], -0.01, 0.01) && ...
         inRange(Setup.SamplingFrequency, 1e4, 1e10) && inRange(Setup.WaterSoundSpeed, 100, 2e4))
        h.damaged('its sizes, elements, delays, sampling frequency or sound speed are not in SI units');
    end
    [Setup.ElementX, Setup.ElementZ] = deal(source.Places(:, 1)', source.Places(:, 3)');
    Setup = tui.internal.formats.withElementY(Setup, source.Places(:, 2), size(source.Places, 1));
    [Setup, turn] = withTransmits(Setup, source.Delays);

    frames = tui.internal.formats.wantedFrames(options.Frames, count);
    RfData = gathered(source, frames, turn, file);
    if ~isempty(source.Gaps)
        Setup = tui.internal.formats.timed('tui.read', Setup, tui.internal.formats.gapsBetween(source.Gaps, frames), ...
                                           source.Firings);
    end
    if ~(Setup.CenterFrequency > 0) && ~options.HasFrequency
        Setup.CenterFrequency = centre(Setup, RfData(:, :, :, 1));
        warning('TUI:assumed', ['tui.read: %s has no centre frequency, so Setup has %.4g MHz from the echoes. ', ...
                                'Velocities scale with it. Give ''Fc'' if you know it.'], file, ...
                Setup.CenterFrequency / 1e6);
    end
end

function source = chosen(h, file, wanted)
    [paths, reader] = deal(channelData(h, '', 3), @tui.internal.formats.uff);
    if isempty(paths)
        % The tracks are numbered with no zeros in front.
        tracks = getfield(h.describe('/tracks'), 'Members');
        [~, order] = sort(cellfun('length', tracks));
        paths = [{''}, strcat('/tracks/', tracks(order))];
        [paths, reader] = deal(paths(cellfun(@(path) h.has([path, '/data/raw_data']), paths)), ...
                               @tui.internal.formats.zea);
    end
    if isempty(paths)
        error('TUI:file', ...
              ['%s is an HDF5 file with no channel data; expected a uff.channel_data or zea''s raw_data. ', ...
               'Beamformed images cannot be imaged again.'], file);
    elseif isempty(wanted)
        wanted = 1;
        if numel(paths) > 1
            warning('TUI:mixedSequence', ...
                    'tui.read: %s has the recordings %s, and this is the first. Pick one with ''Mode''.', ...
                    file, strjoin(paths(1:min(end, 8)), ', '));
        end
    elseif wanted > numel(paths)
        error('TUI:value', 'tui.read: ''Mode'' is %d; expected at most %d, the recordings in %s.', wanted, ...
              numel(paths), file);
    end
    source = reader(h, paths{wanted});
end

function paths = channelData(h, path, depth)
    % UFF's objects name their class, and may lie in groups of the user's own, or in a list.
    object = h.describe(path);
    paths = {};
    isData = strcmp(object.Class, 'uff.channel_data');
    if isData && any(ismember({'data', 'sequence', 'probe'}, object.Members))
        paths = {path};
    elseif depth > 0 && (isData || isempty(object.Class)) && ~strcmp(path, '/tracks')
        for member = object.Members
            paths = [paths, channelData(h, [path, '/', member{1}], depth - 1)]; %#ok<AGROW>
        end
    end
end

function [Setup, turn] = withTransmits(Setup, delays)
    % Single elements have no delays, so each one's goes into its StartTime. That moves time 0, and so turns IQ.
    [firing, turn] = deal(~isnan(delays), []);
    if all(sum(firing, 2) == 1)
        Setup.TransmitElement = (1:size(firing, 2)) * double(firing');
        Setup.StartTime = Setup.StartTime - min(delays, [], 2)';
        if isfield(Setup, 'DemodulationFrequency')
            turn = exp(2i * pi * Setup.DemodulationFrequency * reshape(min(delays, [], 2), 1, 1, []));
        end
    else
        Setup.TransmitDelays = delays;
    end
    if max(Setup.StartTime) - min(Setup.StartTime) < 1e-11
        Setup.StartTime = Setup.StartTime(1);
    end
    if isfield(Setup, 'LensCorrection')
        Setup.LensCorrection(2) = min(Setup.StartTime);
    end
end

function RfData = gathered(source, frames, turn, file)
    % Runs of frames are read in parts of some 16 million values, so the file is never in memory twice.
    shape = source.Shape(1:3);
    runs = [0, find(diff(frames) ~= 1), numel(frames)];
    cuts = unique([runs, 0:ceil(2^24 / prod(shape)):numel(frames)]);
    try
        for k = 2:numel(cuts)
            part = reshape(source.Read(frames(cuts(k - 1) + 1), cuts(k) - cuts(k - 1)), [shape, cuts(k) - cuts(k - 1)]);
            if ~isempty(turn)
                part = part .* turn;
            end
            if k == 2
                RfData = part;
                RfData(:, :, :, end + 1:numel(frames)) = 0;
            else
                RfData(:, :, :, cuts(k - 1) + 1:cuts(k)) = part;
            end
        end
    catch problem
        if any(strcmp(problem.identifier, ...
                      {'TUI:tooLarge', 'Octave:out-of-memory', 'Octave:bad-alloc', 'MATLAB:nomem', ...
                       'MATLAB:array:SizeLimitExceeded'}))
            error('TUI:tooLarge', ...
                  'tui.read: there is no room for %d frames of %s from %s. Read fewer, with ''Frames''.', ...
                  numel(frames), mat2str(shape), file);
        end
        rethrow(problem);
    end
end

function frequency = centre(Setup, frame)
    % The mean frequency of the stronger half of the spectrum.
    count = size(frame, 1);
    power = sum(abs(fft(double(frame(:, 1:ceil(end / 256):end)), [], 1)).^2, 2);
    frequencies = ifftshift((0:count - 1)' - floor(count / 2)) / count * Setup.SamplingFrequency + ...
        tui.internal.field(Setup, 'DemodulationFrequency', 0);
    power(frequencies <= 0) = 0;
    power(power < max(power) / 4) = 0;
    frequency = sum(power .* frequencies) / sum(power);
end
