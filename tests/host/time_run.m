function time_run()
    % TIME_RUN  Print the time and the memory of power Doppler in a head that moves, for a run and for a tenth of it.
    %   It needs Linux, and matlab and matlab/tests on the path. TUI_TEST_BACKEND names the back end.

    time = (0:3999)' / 500;
    vessel = struct('Path', [-1.5, 11; 1.5, 17] * 1e-3, 'Radius', 0.3e-3, 'Speed', 0.06, 'Strength', 0.03);
    [iq, imager] = support.movingHead('Vessels', vessel, 'Motion', [40e-6 * time, 0.15e-3 * sin(7.5 * time), 0 * time]);
    imager.set('MediumX', (-32:31) * 0.15e-3, 'MediumZ', (8:135) * 0.15e-3, ...
               'OutputType', 'power', 'EnsembleLength', 100);
    for correction = {'auto', 'none'}
        imager.set('MotionCorrection', correction{1});
        for part = {iq(:, :, :, 1:400), iq}
            [~] = imager.reconstruct(part{1});
            % This resets the process's peak.
            file = fopen('/proc/self/clear_refs', 'w');
            fprintf(file, '5');
            fclose(file);
            [before, started] = deal(peak(), tic());
            [~] = imager.reconstruct(part{1});
            [seconds, status] = deal(toc(started), TUI_Main('status'));
            fprintf('%s, %4d frames: %6.0f ms. The session holds %.1f MB, and the host''s peak rises by %.1f.\n', ...
                    correction{1}, size(part{1}, 4), 1e3 * seconds, (status.HostBytes + status.DeviceBytes) / 1e6, ...
                    (peak() - before) / 1e6);
        end
    end
end

function bytes = peak()
    bytes = 1024 * str2double(regexp(fileread('/proc/self/status'), '(?<=VmHWM:)\s*\d+', 'match', 'once'));
end
