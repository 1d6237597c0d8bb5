function verasonics_external(RData, workspace, varargin)
    % VERASONICS_EXTERNAL  A template of an external function that shows each frame of a Verasonics, corrected.
    %   Copy this file, set the figures marked EDIT, and add a process to your SetUp script. Call it from an Event after
    %   each frame's transfer:
    %
    %     Process(1).classname = 'External';
    %     Process(1).method = 'verasonics_external';
    %     Process(1).Parameters = {'srcbuffer', 'receive', 'srcbufnum', 1, 'srcframenum', -1, 'dstbuffer', 'none'};
    %
    %   The first frame reads the sequence from the base workspace. After a change to the sequence, run CLEAR
    %   verasonics_external. This has not been run on a scanner.
    %
    %   VERASONICS_EXTERNAL(RData, workspace, Name, Value, ...) replays a frame without a scanner. It reads the sequence
    %   from the struct workspace, draws in the current axes, and passes the pairs to TUI.SHOW.

    persistent imager x z convert picture

    if isempty(imager)
        % EDIT: the lens, the bone and the pixels.
        lens = {'LensThickness', 1.3e-3, 'LensSoundSpeed', 970};
        head = {'BoneSoundSpeed', 3200, 'BrainSoundSpeed', 1540};
        [x, z] = deal((-14:0.2:14) * 1e-3, (0:0.2:48) * 1e-3);

        for name = {'Trans', 'TX', 'TW', 'Receive', 'Event', 'Resource'}
            if nargin < 2
                sequence.(name{1}) = evalin('base', name{1});
            else
                sequence.(name{1}) = workspace.(name{1});
            end
        end
        % RData is one frame of buffer 1, laid out as its first frame is.
        first = find([sequence.Receive.bufnum] == 1 & [sequence.Receive.framenum] == 1);
        convert = @(data) tui.fromVerasonics(setfield(sequence, 'RcvData', {data}), 'Receives', first, lens{:});
        [Setup, ~, ElementX, ElementZ] = convert(RData);
        imager = tui.Imager(struct('ElementX', ElementX, 'ElementZ', ElementZ), x, z, Setup, head{:});
        % The usual buffer goes in as it is. IQ pairs, or several cycles in a frame, must be repacked, which is slow.
        if isfield(Setup, 'AcquisitionStart')
            convert = [];
        end
    end

    if ~isempty(convert)
        [~, RData] = convert(RData);
    end
    [image, info] = imager.reconstruct(RData);

    % VSX has windows of its own, so ours is opened once and then named.
    if nargin < 2 && (isempty(picture) || ~ishghandle(picture))
        picture = axes('Parent', figure());
    end
    tui.show(image(:, :, end), x, z, 'Surfaces', info.Surfaces(end), 'DynamicRange', 70, 'Parent', picture, ...
             varargin{:});
end
