// Axes over [low, high] by [0, top]. `x` and `y` turn values into the drawing's coordinates.
function chart({width, low, high, top, xTitle, yTitle}) {
  const [height, left, right, above, below] = [300, 56, 20, 28, 44];
  const x = (value) => left + (width - left - right) * (value - low) / (high - low);
  const y = (value) => height - below - (height - above - below) * value / top;
  const ticks = (from, to) => {
    const decade = 10 ** Math.floor(Math.log10((to - from) / 6));
    const step = decade * [1, 2, 5, 10].find((factor) => (to - from) / (decade * factor) <= 6);
    const first = Math.ceil(from / step);
    return Array.from({length: Math.floor(to / step + 1e-9) - first + 1}, (_, i) => (first + i) * step);
  };
  const node = svg("svg", {width, viewBox: `0 0 ${width} ${height}`},
    ticks(low, high).map((at) => svg("text", {x: x(at), y: y(0) + 16, "text-anchor": "middle"}, rounded(at))),
    ticks(0, top).flatMap((at) => [svg("line", {class: "grid", x1: x(low), x2: x(high), y1: y(at), y2: y(at)}),
      svg("text", {x: left - 8, y: y(at) + 4, "text-anchor": "end"}, rounded(at))]),
    svg("text", {x: x((low + high) / 2), y: height - 10, "text-anchor": "middle"}, xTitle),
    svg("text", {transform: `translate(16 ${y(top / 2)}) rotate(-90)`, "text-anchor": "middle"}, yTitle));
  return {node, x, y};
}
