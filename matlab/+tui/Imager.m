classdef Imager < handle
    % IMAGER  A session of TUI_Main that uploads by itself.
    %   imager = TUI.IMAGER(probe, x, z, Name, Value, ...) images the pixels x and z, in metres, with a probe from
    %   TUI.PROBE or TUI.READ. x runs along the array, and z into the body. Two matrices, such as TUI.SECTOR's, are a
    %   list of pixels. The names are Setup's fields, in any letter case:
    %
    %     'Fs'               Hz    The sampling frequency. Required.
    %     'Fc'               Hz    The centre frequency. Default: the probe's.
    %     'StartTime'        s     The time of the first sample. Default 0.
    %     'TransmitDelays'   s     From TUI.PLANEWAVES, TUI.DIVERGINGWAVES or TUI.FOCUSEDWAVES. Default: each
    %                              element fires in turn.
    %     'MediumY'          m     The third axis, which makes the image a volume, [Nz, Nx, Ny, frames]. One value is
    %                              a slice, and a list has an array like x and z. A matrix probe's default is y = 0.
    %     'WaterSoundSpeed'  m/s   That of the skin, or of all the medium. Default 1540.
    %     'BoneSoundSpeed'   m/s   With this, the skull is found and corrected for in every frame. One speed, or
    %                              [across along]. imager.calibrate measures it.
    %     'Refine'                 Measures the aberration that porous bone leaves, and corrects it: true, false, or
    %                              'auto', the default, where the inner surface is missing or in doubt.
    %     'RefineFrom'             'tissue', 'flow', or 'auto', the default, which tries flow for a flow output.
    %     'RemoveReverberation'    Subtracts the echoes that bounced between the probe, the scalp and the skull, which
    %                              hide the cortex. Default false.
    %     'SoundSpeedMap'          A struct of X, Z and Speed to image through, in place of a lens and a bone.
    %     'TravelTimes'      s     Your own one-way times, [Nz, Nx, elements], in place of any medium.
    %     'ProcessingType'         Default: 3 with either of those, 2 with a lens or a bone, else 1, which uses none.
    %     'Beamformer'             'das', 'cf', 'dmas' or 'mv'. Default 'das'.
    %     'Keep'                   'transmits' or 'receivers' are not summed: image is [Nz, Nx, kept, frames].
    %     'OutputType'             'power', 'velocity' or 'filtered' give flow, after the 'ClutterFilter', for each
    %                              block of 'EnsembleLength' frames. Default: the envelope.
    %     'OutputDevice'           'gpu' returns the image as a gpuArray. Default 'cpu'.
    %
    %   and the others of HELP TUI_Main, with its inputs 'Dir', 'LensIndex', 'LensArrivalTime', 'MediumX', 'MediumZ',
    %   'ElementX' and 'ElementZ'. A whole Setup struct may stand among the pairs. What comes later wins.
    %
    %   [image, info] = imager.reconstruct(rf) returns Image and Info of TUI_Main. rf is [samples, receivers,
    %   transmits, frames], and may be a gpuArray. It uploads when it must: at first, after a change, after CLEAR
    %   TUI_Main, and when the traces have another length. The settings are checked then.
    %
    %   report = imager.calibrate(rf, Name, Value) measures the bone's speed from the arrival times in the first frame,
    %   of single elements or of several waves, and sets it. 'Anisotropy' is the speed along the bone over that across
    %   it, if you know that. Without it, the result is the one speed that focuses best. report has BoneSoundSpeed,
    %   WaterSoundSpeed, Quality from 0 to 1, Method, and DepthUncertainty in metres, which leaves out any error in the
    %   brain's speed. WaterSoundSpeed is the scalp's, and is set too unless you gave one. If the bone's speed cannot be
    %   trusted, it is NaN, the imager is as it was, and TUI:boneSpeed warns with the cause.
    %
    %   report = imager.check(rf) says whether the correction helps, with no ground truth. It has the Coherence of the
    %   brain's echoes, the same with no bone as Uncorrected, and Trusted. If that is false, TUI:untrusted says why.
    %   Down to its ReverberationDepth, in metres, the image is mostly reverberation, even if it is trusted.
    %
    %   [T, w] = imager.travelTimes(points, Surfaces) gives the one-way seconds from each element to each row [x z] of
    %   points, and its weight there, as [points, elements]. It needs no data. With a bone it needs Surfaces, such as
    %   info.Surfaces, unless the imager has them. w comes from the ray's angles: 'Dir' holds at the pixels alone.
    %   With a matrix probe or MediumY, the rows are [x y z].
    %
    %   imager.set(Name, Value, ...) changes settings, and [] removes one. 'Surfaces', 'OutputDevice', the
    %   clutter filter and its blocks change with no upload.
    %   imager.Setup, imager.MediumX, imager.MediumY and imager.MediumZ show what TUI_Main is given.
    %
    %   delete(imager) frees its session, as clearing its last variable does. Imagers do not disturb each other, or
    %   the sessions of your own calls of TUI_Main.
    %
    %   Example:
    %     d = tui.sample('skull_curved');
    %     x = (-14:0.2:14) * 1e-3;  z = (0:0.2:48) * 1e-3;
    %     imager = tui.Imager(tui.probe('P4-1'), x, z, 'Fs', d.fs, 'StartTime', d.t0);
    %     report = imager.calibrate(d.rf);
    %     verdict = imager.check(d.rf);
    %     [image, info] = imager.reconstruct(d.rf);
    %     imager.set('FNumber', 1, 'Window', 'hann');
    %     smoother = imager.reconstruct(d.rf);
    %     T = imager.travelTimes([0, 30e-3], info.Surfaces);
    %     delays = max(T) - T;    % these focus through the skull
    %     delete(imager);
    %
    %   See also TUI_MAIN, TUI.PROBE, TUI.SHOW, TUI.MEASURE, TUI.BATCH.

    properties (Dependent, SetAccess = private)
        Setup
        MediumX
        MediumY
        MediumZ
    end

    % These are hidden and not private: after CLEAR FUNCTIONS, Octave denies an object its own private properties.
    properties (Hidden)
        Inputs = struct()
        % The lens that came with the probe.
        ProbeLens = struct()
        % The WaterSoundSpeed that calibrate has set, if any.
        MeasuredScalp = []
    end

    % A copy that is saved, or sent to a worker, must not share the session.
    properties (Hidden, Transient)
        SessionId = []
        % The settings that have changed since the upload, as name-value pairs.
        Changes = {}
        Deleted = false
    end

    methods

        function self = Imager(probe, x, z, varargin)
            if nargin < 3
                error('TUI:nrhs', 'tui.Imager was given %d inputs; expected a probe, x, z and name-value pairs.', ...
                      nargin);
            end
            inputs = tui.internal.setup.probeInputs('tui.Imager', probe);
            self.ProbeLens = rmfield(inputs, setdiff(fieldnames(inputs), tui.internal.setup.namesOf('Lens')));
            self.Inputs = tui.internal.setup.settings('tui.Imager', inputs, [{'MediumX', x, 'MediumZ', z}, varargin]);
        end

        function [image, info] = reconstruct(self, rf)
            % RECONSTRUCT  [image, info] = imager.reconstruct(rf) images the frames of rf. See HELP TUI.IMAGER.
            if nargin < 2
                error('TUI:nrhs', 'imager.reconstruct was given no data; expected rf.');
            end
            expectAlive(self);
            % Asking for Info costs a little time on a GPU.
            outputs = cell(1, 1 + 2 * (nargout > 1));
            if isempty(self.SessionId)
                self.SessionId = tui.internal.setup.newSession();
            else
                [outputs{:}] = TUI_Main('reconstruct', self.SessionId, rf, self.Changes{:});
            end
            % The module gives no image when an upload is due.
            if isempty(outputs{1})
                pairs = tui.internal.setup.asPairs(self.Inputs);
                [outputs{:}] = TUI_Main('upload', self.SessionId, rf, hasProbesLens(self), pairs{:});
                self.Changes = {};
            end
            image = outputs{1};
            info = outputs{end};
        end

        function [times, weights] = travelTimes(self, points, surfaces)
            % TRAVELTIMES  [T, w] = imager.travelTimes(points, Surfaces) gives one-way times. See HELP TUI.IMAGER.
            if nargin < 2
                error('TUI:nrhs', 'imager.travelTimes was given no points; expected rows of [x z] or [x y z].');
            end
            expectAlive(self);
            if nargin < 3
                surfaces = [];
            end
            pairs = tui.internal.setup.asPairs(self.Inputs);
            [times, weights] = TUI_Main('times', points, surfaces, hasProbesLens(self), pairs{:});
        end

        function report = calibrate(self, rf, varargin)
            % CALIBRATE  report = imager.calibrate(rf, Name, Value) measures the bone's speed. See HELP TUI.IMAGER.
            if nargin < 2
                error('TUI:nrhs', 'imager.calibrate was given no data; expected rf.');
            end
            expectAlive(self);
            options = tui.internal.options('imager.calibrate', struct('Anisotropy', []), varargin);
            inputs = self.Inputs;
            % A speed that an earlier call measured is not one that the user gave.
            if isequal(tui.internal.field(inputs, 'WaterSoundSpeed', NaN), self.MeasuredScalp)
                inputs = rmfield(inputs, 'WaterSoundSpeed');
            end
            pairs = tui.internal.setup.asPairs(inputs);
            [report, changes] = TUI_Main('calibrate', rf, options.Anisotropy, pairs{:});
            self.MeasuredScalp = tui.internal.field(changes, 'WaterSoundSpeed', self.MeasuredScalp);
            changes = tui.internal.setup.asPairs(changes);
            self.set(changes{:});
        end

        function report = check(self, rf)
            % CHECK  report = imager.check(rf) says whether the correction helps. See HELP TUI.IMAGER.
            if nargin < 2
                error('TUI:nrhs', 'imager.check was given no data; expected rf.');
            end
            expectAlive(self);
            pairs = tui.internal.setup.asPairs(self.Inputs);
            report = TUI_Main('check', rf, pairs{:});
        end

        function set(self, varargin)
            % SET  imager.set(Name, Value, ...) changes settings for the frames that follow. See HELP TUI.IMAGER.
            expectAlive(self);
            before = self.Inputs;
            self.Inputs = tui.internal.setup.settings('tui.Imager', before, varargin);
            self.Changes = withChanges(self.Changes, before, self.Inputs);
        end

        function delete(self)
            % DELETE  delete(imager) frees its session.
            if ~isempty(self.SessionId)
                TUI_Main('release', self.SessionId);
            end
            self.SessionId = [];
            self.Deleted = true;
        end

        function value = get.Setup(self)
            value = tui.internal.setup.split(self.Inputs);
        end

        function value = get.MediumX(self)
            value = tui.internal.field(self.Inputs, 'MediumX', []);
        end

        function value = get.MediumY(self)
            value = tui.internal.field(self.Inputs, 'MediumY', []);
        end

        function value = get.MediumZ(self)
            value = tui.internal.field(self.Inputs, 'MediumZ', []);
        end

    end
end

function expectAlive(imager)
    % MATLAB refuses a deleted handle by itself. Octave does not.
    if imager.Deleted
        error('TUI:noSession', 'This imager has been deleted. Make another with tui.Imager.');
    end
end

function yes = hasProbesLens(imager)
    % Whether all that the imager knows of a lens came with its probe.
    yes = tui.internal.core('tui.Imager', 'lensIsProbes', {'probe', imager.ProbeLens, 'inputs', imager.Inputs});
end

function pairs = withChanges(pairs, before, after)
    % Adds each setting whose value differs. One that was removed is [].
    changes = struct();
    for k = 1:2:numel(pairs)
        changes.(pairs{k}) = pairs{k + 1};
    end
    for name = reshape(union(fieldnames(before), fieldnames(after)), 1, [])
        if ~isfield(after, name{1})
            changes.(name{1}) = [];
        elseif ~isfield(before, name{1}) || ~isequaln(before.(name{1}), after.(name{1}))
            changes.(name{1}) = after.(name{1});
        end
    end
    pairs = tui.internal.setup.asPairs(changes);
end
