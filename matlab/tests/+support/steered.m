function delays = steered(degrees)
    % STEERED  The delays of plane waves at DEGREES, for the probe of SUPPORT.SCRIPT.

    delays = tui.planeWaves(tui.probe(0.3e-3, 32), degrees * pi / 180);
end
