function data = sample(name)
    % SAMPLE  Load a recording that comes with TUI.
    %   d = TUI.SAMPLE(name) returns a 2-D full-wave simulation of a P4-1 probe over six wires and a cyst or three:
    %
    %     'skull_curved'   Under a curved and tilted skull. Each of the 96 elements fires in turn. The default.
    %     'temple_a'       A lifelike head: fat, a fascia and muscle over a rough bone that has shear waves, and
    %                      is faster along itself, at d.c_bone_along, than across. Each element fires in turn.
    %     'cortex_a'       Such a head under a probe whose face reflects, with two of its three cysts in the
    %                      reverberation. Each element fires in turn.
    %     'no_bone'        With no skull. The 16 elements of d.tx_element fire.
    %     'verasonics'     32 transmits of 'skull_curved', in two frames, laid out as a Verasonics workspace.
    %
    %   All but the last have, in SI units,
    %
    %     rf                                [samples, receivers, transmits]
    %     fs, fc, t0                        The sampling and centre frequencies, and the time of the first sample.
    %     element_x, element_z              x runs along the array, and z into the body.
    %     lens_thickness, c_lens, c_skin, c_bone, c_brain
    %     truth                             wires (rows of [x z]), cyst or cysts ([x z radius]) and the surfaces.
    %
    %   d = TUI.SAMPLE('volume_a') returns a 3-D full-wave simulation of a 32 x 32 matrix with no lens, over a skull
    %   that is tilted and curved both ways. It has rf, fs, fc, t0, element_x, element_z, c_skin, c_bone and c_brain as
    %   above, and
    %
    %     element_y                         y completes a right-handed x, y, z. The elements run along x first.
    %     tx_delays                         [transmits, elements], of 9 plane waves.
    %     truth                             Six points (rows of [x y z]), and the surfaces outer_z and inner_z as
    %                                       [numel(surface_x), numel(surface_y)].
    %
    %   Example:
    %     d = tui.sample('skull_curved');
    %     size(d.rf)
    %
    %   See also TUI.SIMULATE, TUI.IMAGER, TUI.FROMVERASONICS.

    if nargin < 1
        name = 'skull_curved';
    end
    name = tui.internal.choice('tui.sample', name, ...
                               {'skull_curved', 'temple_a', 'cortex_a', 'no_bone', 'verasonics', 'volume_a'});
    if strcmp(name, 'verasonics')
        data = tui.internal.core('tui.sample', 'workspace', {'sample', tui.sample('skull_curved')});
        data.RcvData = {data.RcvData};
    else
        data = load(tui.internal.toolboxFolder('examples', 'data', [name, '.mat']));
    end
end
