function matchesOracle(testCase, s, tolerance, varargin)
    % MATCHESORACLE  The complex image must be within TOLERANCE rms of the oracle's, and a GPU's within 0.5%
    % of the CPU's.

    s.Setup.OutputType = 'complex';
    image = support.call(s);
    misfits = support.misfit(image, oracle.beamform(s, varargin{:}));
    if strcmp(support.backend(), 'gpu')
        misfits(2) = support.misfit(image, support.call(support.with(s, 'Backend', 'cpu')));
    end
    support.record('misfit to the oracle, and to the CPU', misfits);
    limits = [tolerance, 0.005];
    verifyLessThan(testCase, misfits, limits(1:numel(misfits)));
end
