function scene = recording(given, RfData, ElementX, ElementZ, hasLens)
    % RECORDING  What the measurements of the bone's speed need to know of a frame that TUI_Main has taken.
    %   given(name, default) reads its Setup. SCENE has the elements' x and z, and y unless they are one row; delays,
    %   [transmits, elements] with NaN for off; firing, each transmit's element, or [] for delayed ones; the speeds
    %   above the bone; and the signal.

    scene = struct('x', double(ElementX(:)), 'z', double(ElementZ(:)), 'frequency', given('CenterFrequency', []), ...
                   'skinSpeed', given('WaterSoundSpeed', []), 'lensSpeed', given('LenseSoundSpeed', NaN), 'firing', []);
    scene.y = reshape(given('ElementY', []), [], 1);
    if ~any(diff(scene.y))
        scene.y = [];
    end
    scene.delays = reshape(given('TransmitDelays', []), [], numel(scene.x));
    if isempty(scene.delays)
        scene.firing = reshape(given('TransmitElement', 1:numel(scene.x)), 1, []);
        scene.delays = NaN(numel(scene.firing), numel(scene.x));
        scene.delays(scene.firing' == 1:numel(scene.x)) = 0;
    end
    scene.signal = tui.internal.bone.baseband(given, RfData, fliplr(size(scene.delays)), hasLens);
end
