function artery = randomArtery(seed, varargin)
    % RANDOMARTERY  A pulsing artery, the way that it is recorded, and its true indices.
    %   Names and values after the SEED replace what was drawn. support.arteryFrames makes its frames.
    %
    %   Peak is the systolic speed, and Foot the end-diastolic one as a share of it. Backflow is the depth of a reversal
    %   in early diastole. Start is the phase of the first frame, in beats from the foot of an upstroke. Exponent is
    %   that of the velocity profile: 2 for a parabola, and Inf for a plug. Each row of Gaps is {start, length, kind},
    %   in seconds.

    draws = num2cell(support.uniform([1, 40], seed));
    between = @(k, low, high) low + (high - low) * draws{k};
    choice = @(k, list) list(1 + floor(draws{k} * numel(list)));
    % Half of the arteries are normal. The others have little diastolic flow, none, or a reversal that lasts or ends.
    shapes = [between(1, 0.3, 0.65), 0; between(1, 0.1, 0.3), 0; 0, 0; between(1, -0.35, -0.12), 0
              0, between(1, 0.2, 0.45)];
    shape = shapes(choice(2, [1, 1, 1, 1, 1, 2, 3, 4, 4, 5]), :);
    artery = struct('Seed', seed, 'Peak', choice(3, [-1, 1]) * 0.05 * 30^draws{4}, 'Foot', shape(1), ...
                    'Backflow', shape(2), 'Period', between(5, 0.45, 1.2), 'Upstroke', between(6, 0.07, 0.14), ...
                    'Notch', max(0, between(7, -0.1, 0.2)), 'Beats', max(1, between(8, 0.7, 4)), 'Start', draws{9}, ...
                    'Jitter', 0.04, 'Angle', between(10, 0, 1.05), 'Exponent', choice(11, [2, 2, 2, 4, Inf]), ...
                    'Radius', between(12, 0.5e-3, 1.5e-3), 'Band', between(13, 0.2, 0.7), ...
                    'Noise', 10^(-between(14, 10, 35) / 20), 'FrameRate', [], 'Cutoff', [], 'Gaps', []);
    for k = 1:2:numel(varargin)
        artery.(varargin{k}) = varargin{k + 1};
    end

    % The frame rate and the wall filter are chosen for the flow, as a user would choose them.
    doppler = 2 * 2e6 * abs(artery.Peak) * cos(artery.Angle) / 1540;
    if isempty(artery.FrameRate)
        artery.FrameRate = max(round(doppler / between(15, 0.2, 0.44)), choice(16, [1000, 2000, 4000]));
    end
    if isempty(artery.Cutoff)
        artery.Cutoff = min(100, doppler * max(0, between(17, -0.02, 0.07)));
    end
    duration = artery.Beats * artery.Period;
    if ~iscell(artery.Gaps)
        artery.Gaps = cell(0, 3);
        for k = 1:min(choice(18, [0, 0, 0, 1, 2, 3]), floor(artery.Beats))
            kind = choice(18 + k, {'zeros', 'noise', 'clutter', 'drops'});
            artery.Gaps(k, :) = {duration * draws{21 + k}, between(24 + k, 0.02, 0.1), kind{1}};
        end
    end

    time = (0:round(duration * artery.FrameRate) - 1) / artery.FrameRate;
    periods = artery.Period * (1 + artery.Jitter * (2 * support.uniform([1, ceil(artery.Beats) + 3], seed + 7) - 1));
    periods(1:2) = artery.Period;
    artery.Feet = cumsum([0, periods]) - artery.Start * artery.Period;
    phase = interp1(artery.Feet, 0:numel(periods), time);
    artery.Speed = artery.Peak * waveform(artery, mod(phase, 1));
    beat = artery.Peak * waveform(artery, (0:999) / 1000);
    artery.Indices = [artery.Peak, beat(1), mean(beat)];
end

function speed = waveform(artery, phase)
    % It rises from Foot to 1, and comes back by way of a dicrotic notch.
    [time, rise] = deal(phase * artery.Period, artery.Upstroke);
    after = max(time - rise, 0);
    runOff = 0.5 * (artery.Foot > 0);
    ejection = 0.1 * sqrt(artery.Period);
    fall = (1 - runOff) * exp(-(after / ejection).^2) + runOff * (1 - after / (artery.Period - rise)).^1.5;
    bump = @(at, width) exp(-((after - at) / width).^2);
    notch = artery.Notch * 2 * runOff * (0.5 * bump(2.6 * ejection, 0.04) - bump(1.9 * ejection, 0.025));
    pulse = sin(pi / 2 * min(time / rise, 1)).^2 .* (fall + notch - artery.Backflow * bump(2.3 * ejection, ejection));
    speed = artery.Foot + (1 - artery.Foot) * pulse;
end
