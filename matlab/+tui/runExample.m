function varargout = runExample(name)
    % RUNEXAMPLE  Run one of TUI's examples in a new figure. It writes its picture into the current folder.
    %   TUI.RUNEXAMPLE(name) runs that script of the toolbox's examples folder, and prints where the script is.
    %   names = TUI.RUNEXAMPLE() lists them:
    %
    %     'first_image'          From a recording to a corrected picture.
    %     'ten_input_loop'       TUI_Main in a loop, with Dir and LensArrivalTime made by hand.
    %     'plane_wave_doppler'   Colour and vector Doppler under a skull.
    %     'functional_run'       An activation map, from a run with a stimulus.
    %     'artery_spectrum'      The spectrum and indices of a pulsing artery.
    %     'super_resolution'     A map of microbubbles' tracks, beside power Doppler.
    %     'skull_volume'         A volume through a skull, from a matrix probe.
    %     'verasonics_replay'    The external function verasonics_external, on a sample workspace.
    %     'immersion_test'       Holes in a steel part under water.
    %
    %   Example:
    %     tui.runExample('immersion_test')
    %
    %   See also TUI.IMAGER, TUI.SAMPLE.

    names = {'first_image', 'ten_input_loop', 'plane_wave_doppler', 'verasonics_replay', 'immersion_test', ...
             'functional_run', 'artery_spectrum', 'super_resolution', 'skull_volume'};
    if nargin == 0
        varargout = {names};
        return
    end
    name = tui.internal.choice('tui.runExample', name, names);
    % RUN would move into the examples' folder, which may be read-only.
    folder = tui.internal.toolboxFolder('examples');
    if ~any(strcmp(strsplit(path(), pathsep()), folder))
        addpath(folder);
        restore = onCleanup(@() rmpath(folder));
    end
    fprintf('Running %s\n', fullfile(folder, [name, '.m']));
    window = tui.internal.newFigure();
    inOwnWorkspace(name);
    if ishghandle(window) && isempty(get(window, 'CurrentAxes'))
        close(window);
    end
end

function inOwnWorkspace(script)
    eval(script);
end
