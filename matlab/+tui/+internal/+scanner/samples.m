function traces = samples(buffer, shots, frames, columns)
    % SAMPLES  [samples, columns, shots, frames] of some shots of one mode. See TUI.INTERNAL.SCANNER.BUFFERSOURCE.

    tui.internal.scanner.expectRoom(buffer, shots);
    count = shots.Kept(1, 3);
    unpacked = @(firsts) tui.internal.scanner.unpack(buffer.Data(:, :, buffer.Frames(frames)), columns, firsts, count);
    traces = unpacked(shots.Row);
    if shots.IsHalf(1)
        traces = permute(cat(5, traces, unpacked(shots.Later)), [5, 1, 2, 3, 4]);
        traces = reshape(traces, 2 * count, numel(columns), numel(shots.Row), []);
    elseif shots.IsIq(1)
        traces = pairsToIq(traces, shots.Rate(1) / (4 * shots.Band(1)));
    end
    % Each focal zone was fired with delays of its own, and has only its own rows of the line.
    place = ceil((1:size(traces, 1))' * count / size(traces, 1));
    for k = find(shots.Kept(:, 1) > 1 | shots.Kept(:, 2) < count)'
        traces(place < shots.Kept(k, 1) | place > shots.Kept(k, 2), :, k, :) = 0;
    end
end

function iq = pairsToIq(pairs, lag)
    % Q is sampled a quarter period after I, which is LAG of a sample. Left there, it would be 45 degrees out at the
    % edge of a 100% band.
    count = floor(size(pairs, 1) / 2);
    iq = complex(single(pairs(1:2:2 * count, :, :, :)));
    padded = 2^nextpow2(count + 32);
    back = single(exp(-2i * pi * lag * ifftshift(-padded / 2:padded / 2 - 1)' / padded));
    shots = size(iq, 3) * size(iq, 4);
    for first = 1:32:shots
        some = first:min(first + 31, shots);
        q = real(ifft(fft(single(pairs(2:2:end, :, some)), padded, 1) .* back, [], 1));
        iq(:, :, some) = iq(:, :, some) - 1i * q(1:count, :, :);
    end
end
