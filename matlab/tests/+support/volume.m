function s = volume(counts, varargin)
    % VOLUME  The inputs of a small type 1 call on noise, with a matrix array of COUNTS and three plane waves.
    %   Name-value pairs go into Setup. One count is that of a random sparse array, over 20 by 20 places.

    s = support.scene(1);
    places = counts + (20 - counts) .* [1, 1] * isscalar(counts);
    [x, y] = ndgrid(((1:places(1)) - (places(1) + 1) / 2) * 0.3e-3, ((1:places(2)) - (places(2) + 1) / 2) * 0.33e-3);
    kept = 1:numel(x);
    if isscalar(counts)
        [~, order] = sort(support.noise([numel(x), 1], 5));
        kept = order(1:counts);
    end
    [s.ElementX, s.Setup.ElementY] = deal(reshape(x(kept), 1, []), reshape(y(kept), 1, []));
    [s.ElementZ, s.MediumX, s.MediumZ] = deal(0 * s.ElementX, (-2:2) * 0.93e-3, 0.57e-3 + (0:8) * 1.31e-3);
    s.Setup.MediumY = [-1.7, 0.1, 0.8] * 1e-3;
    s.Setup.TransmitDelays = ([0; 0.12; -0.05] * s.ElementX + [0; 0.04; -0.15] * s.Setup.ElementY) / 1540 + 0.4e-6;
    s = support.with(s, varargin{:});
    s.RfData = support.noise([257, numel(kept), size(s.Setup.TransmitDelays, 1)], 1);
end
