% TEN_INPUT_LOOP  TUI_Main in a loop, with every input made by hand. Writes ten_input_loop.png.
%   LensIndex, Dir and LensArrivalTime may each be []. They are here for a lens or weights of your own.

d = tui.sample('skull_curved');
[ElementX, ElementZ] = deal(d.element_x(:)', d.element_z(:)');
Setup = struct('ProcessingType', 2, 'SamplingFrequency', d.fs, 'CenterFrequency', d.fc, 'StartTime', d.t0, ...
               'LenseSoundSpeed', 970, 'WaterSoundSpeed', 1560, 'BoneSoundSpeed', 3200, 'BrainSoundSpeed', 1540);
MediumX = (-14:0.2:14) * 1e-3;
% One row falls on the lens surface, at 1.3 mm.
MediumZ = (0.1:0.2:48) * 1e-3;

% LensIndex: the row of the lens surface in each column, counted from 0.
[~, row] = min(abs(MediumZ - 1.3e-3));
LensIndex = repmat(row - 1, size(MediumX));

% LensArrivalTime: [Nx, elements], one way, in seconds.
across = MediumX' - ElementX;
LensArrivalTime = hypot(across, MediumZ(LensIndex + 1)' - ElementZ) / Setup.LenseSoundSpeed;

% Dir: [Nx, Nz, elements]. x runs fastest, unlike in Image. Here each element receives within 40 degrees to either side.
angles = atan2(permute(across, [1, 3, 2]), MediumZ - permute(ElementZ, [1, 3, 2]));
Dir = abs(angles) <= 40 * pi / 180;

ProcessingTime = zeros(1, 3);
for i = 1:numel(ProcessingTime)
    % A scanner would give a new frame here. The first call uploads, and the others reuse that.
    RfData = d.rf;
    [Image, ProcessingTime(i)] = TUI_Main(i, Setup, MediumX, MediumZ, LensIndex, ...
                                          RfData, Dir, LensArrivalTime, ElementX, ElementZ);
    tui.show(Image, MediumX, MediumZ, 'DynamicRange', 70, 'Title', sprintf('Frame %d', i));
end
clear TUI_Main;

fprintf('%.1f ms for the first frame, and %.1f ms for each later one\n', 1e3 * ProcessingTime(1), ...
        1e3 * median(ProcessingTime(2:end)));
tui.show(Image, MediumX, MediumZ, 'DynamicRange', 70, 'File', 'ten_input_loop.png');
