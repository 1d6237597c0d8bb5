function imager = scout(inputs, x, z, varargin)
    % SCOUT  An imager with the medium and the transmits of another's INPUTS, and a plain envelope on the grid x, z.
    %   In a volume that is at y = 0. The settings that follow are laid over those. Where the lens or a search's range
    %   is given by the image's rows and columns, those stay: the rows of z then come after them, and x has no effect.

    given = @(name) tui.internal.field(inputs, name, []);
    ofImage = {'Dir', 'Nx', 'Nz', 'PixelList', 'Keep', 'Beamformer', 'SubarrayLength', 'DiagonalLoading', 'TimesAt', ...
               'AcceptanceAngle', 'FNumber', 'Window', 'OutputDevice'};
    ofImage = [ofImage, tui.internal.setup.namesOf('Filter')];
    rows = cellfun(@(name) double(reshape(given(name), 1, [])), ...
                   {'LensIndex', 'LenseThicknessIndex', 'Perio_ZEnd', 'Endo_ZEnd'}, 'UniformOutput', false);
    rows = [rows{1} + 1, rows{2:end}];
    if any(rows > 0)
        kept = double(reshape(given('MediumZ'), 1, []));
        kept = kept(1:min(ceil(max(rows)), end));
        z = [kept, z(z > max(kept))];
    end
    if ~isempty(given('LensIndex')) || ~isempty(given('LensArrivalTime'))
        x = given('MediumX');
    end
    own = rmfield(inputs, ofImage(isfield(inputs, ofImage)));
    if tui.internal.setup.isVolume(own)
        own.MediumY = 0;
    end
    imager = tui.Imager(struct('ElementX', given('ElementX'), 'ElementZ', given('ElementZ')), x, z, own, ...
                        'MediumX', x, 'MediumZ', z, 'OutputType', 'single', varargin{:});
end
