function checkHounsfield(units, scanned, hasEightBits)
    % CHECKHOUNSFIELD  Refuse a CT that is not in Hounsfield units, or warn where that cannot be told.
    %   A head has three materials, and the scale fixes their levels: air at -1000, soft tissue near 0, and bone from
    %   300 to about 3000. Another scale moves one of them. So the materials are found by their part in the image, and
    %   their levels are compared with those. SCANNED is false for padding.

    values = reshape(units(scanned), [], 1);
    share = @(chosen) nnz(chosen) / numel(values);
    % A few values prove nothing, and no other scale has a place for air.
    if (nnz(~isnan(units)) < 100 && ~hasEightBits) || (share(values < -500) >= 0.01 && level(values, 0.5) < 4000)
        return
    end
    intercept = 'Give DICOM''s RescaleIntercept as ''Intercept'', often -1024; or 0, if they are HU.';
    reread = 'Read the CT''s own file; or give ''Intercept'', 0, if they are HU.';
    deviation = noise(units, scanned);
    % Padding lies at the ends of 16 bits, and what lies between them is part of a picture.
    bright = units(units > min(240, max(75, 40 + 8 * deviation)) & (scanned | (units > 33000 & units < 60000)));
    [bone, tissue, top] = deal(level(bright, 0.9), raisedTissue(units, scanned, values), max(values));
    % A window piles values up at its ends, which become the black and the white of the picture.
    hasBlack = share(abs(values) <= 1) > 0.01 && level(values, 0.001) > -50;
    isPiled = nnz(values == top) > max([10, numel(values) / 1000, nnz(values > 0.97 * top - 2 & values < top)]);
    if bone > 3200
        refuse(sprintf('has its densest parts at %.0f, which is over any bone', bone), ...
               ['If it is a picture, read the CT''s own file. ', intercept]);
    elseif ~isnan(tissue) && bone >= 300
        refuse(sprintf('has what seems its soft tissue at %.0f, as a picture or stored values do', tissue), intercept);
    elseif all(abs(values) <= 10) && top > 0
        refuse('has nothing over 10, like a mask or a scaled picture', reread);
    elseif any(top == 2.^[8, 10:16] - 1) && (isPiled || (min(values) == 0 && top > 3200))
        refuse(sprintf('ends at %d, like a picture of %d bits', top, log2(top + 1)), reread);
    elseif hasBlack && bone > 150 && bone < 300
        refuse(sprintf('runs from 0 to about %.0f, under any bone, like a picture of 8 bits', bone), reread);
    elseif bone < 300 || (isnan(bone) && (any(units(:) > 32000) || (isPiled && deviation > 0)))
        warning('TUI:assumed', ['tui.speedFromCT: hounsfield has parts that stand out of the soft tissue, but not ', ...
                                'at the level of bone. It is taken for Hounsfield units, and may be a picture. %s'], ...
                reread);
    end
end

function refuse(symptom, mend)
    error('TUI:value', 'tui.speedFromCT: hounsfield %s; expected Hounsfield units, with water at 0. %s', symptom, mend);
end

function value = level(values, fraction)
    % The value that this fraction of them lie under, from a million at most; NaN for none.
    values = sort(values(1:max(1, ceil(numel(values) / 1e6)):end));
    value = NaN;
    if ~isempty(values)
        value = values(ceil(fraction * numel(values)));
    end
end

function deviation = noise(units, scanned)
    % It is measured along the longest axis, between voxels too far apart to have been interpolated from the same ones,
    % and by a low quantile, which edges do not reach.
    sizes = size(units);
    [count, axis] = max(sizes);
    lag = ceil(count / 32) * prod(sizes(1:axis - 1));
    first = 1:ceil(numel(units) / 1e6):numel(units) - lag;
    first = first(scanned(first) & scanned(first + lag));
    deviation = level(abs(units(first + lag) - units(first)), 0.25) / 0.45;
end

function tissue = raisedTissue(units, scanned, values)
    % The level of the soft tissue if that lies over 100, and else NaN. Soft tissue is uniform, so it is a narrow peak
    % at the low end of all that is bright. A drawn bone makes such a peak too, and is told by where it lies.
    tissue = level(values(values > 100), 0.25);
    count = @(least, most) nnz(values >= least * tissue & values < most * tissue);
    peak = count(0.85, 1.12);
    % Less evidence will do at the level where a scanner stores water.
    isStored = abs(tissue - 1025) < 125;
    isPeak = peak > (2 - isStored) * max(count(0.6, 0.85), count(1.12, 1.4));
    % With no bone beside it, only its bulk tells.
    isBulk = peak > (0.9 - 0.5 * isStored) * numel(values);
    if ~all(values > 700) && ~(isPeak && (isBulk || liesBesideBone(units, scanned, tissue, isStored)))
        tissue = NaN;
    end
end

function answer = liesBesideBone(units, scanned, tissue, isStored)
    % Scalp and brain lie beside something denser, and fill the head. Diploe lies only between its tables, and a skull
    % has darker tissue within it. The lines run along the axis that crosses most layers.
    % The classes are 0 for dark, 2 for this level and 4 for denser, with 1 and 3 between them.
    classes = uint8(scanned) .* (uint8(units > 100) + uint8(units > 0.85 * tissue) + uint8(units > 1.12 * tissue) + ...
                                 uint8(units > 1.3 * tissue));
    crossings = arrayfun(@(axis) nnz(diff(classes == 4, 1, axis)), 1:ndims(classes));
    [~, axis] = max(crossings .* (size(classes) > 1));
    classes = reshape(permute(classes, [axis, setdiff(1:ndims(classes), axis)]), size(classes, axis), []);
    lines = classes(:, any(classes == 4, 1));
    [isDenser, isDark] = deal(lines == 4, lines == 0);
    % The slope of a blurred edge passes this level too, but does not stay there.
    stays = lines == 2 & lines([2:end, end], :) == 2;
    beside = nnz(stays & ~between(isDenser));
    fills = nnz(stays) > max(3 * size(lines, 2), nnz(isDark & between(lines >= 2)));
    isCrossed = isStored || nnz(lines == 2) > 0.5 * nnz(classes == 2);
    % Under a thin scalp, the brain is told from diploe by its width, on the lines that do not graze the skull.
    isWide = mean(sum(stays, 1) > 3 * sum(isDenser, 1)) > 0.25;
    answer = fills && isCrossed && (beside > 0.1 * nnz(stays) || isWide);
end

function inside = between(marked)
    % In each column, all from the first that is marked to the last.
    [~, first] = max(marked, [], 1);
    [~, last] = max(flipud(marked), [], 1);
    place = (1:size(marked, 1))';
    inside = place >= first & place <= size(marked, 1) + 1 - last;
end
