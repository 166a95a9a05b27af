// A row has `defective` where the truth is known. Both charts return `mark`, which moves their threshold.
const BINS = 40;

function scoreHistogram(groups, low, high, trained) {
  const step = (high - low) / BINS;
  const counts = groups.map(({rows}) => {
    const bins = Array(BINS).fill(0);
    for (const {score} of rows) bins[Math.min(Math.floor((score - low) / step), BINS - 1)]++;
    return bins;
  });
  const top = Math.max(4, ...counts.flat());
  const {node, x, y} = chart({width: 420, low, high, top, xTitle: "score", yTitle: "images"});
  const barWidth = x(low + step) - x(low) - 1;
  groups.forEach(({name, style}, group) => node.append(
    svg("text", {class: style, x: x(low) + 70 * group, y: 18}, `■ ${name}`),
    ...counts[group].map((count, bin) => svg("rect",
      {class: style, x: x(low + bin * step), width: barWidth, y: y(count), height: y(0) - y(count)}))));
  const upright = (style, at) => svg("line", {class: style, x1: x(at), x2: x(at), y1: y(0), y2: y(top)});
  const line = upright("threshold", trained);
  node.append(upright("trained", trained), line);
  return {node, mark: (threshold) => fill(line, {x1: x(threshold), x2: x(threshold)}, [])};
}

// `rows` are in falling order of score.
function rocCurve(rows, good, defective) {
  const {node, x, y} = chart({width: 320, low: 0, high: 1, top: 1, xTitle: "false alarms", yTitle: "defects caught"});
  const points = [`${x(0)},${y(0)}`];
  let caught = 0;
  rows.forEach((row, i) => {
    caught += row.defective ? 1 : 0;
    if (row.score !== rows[i + 1]?.score) points.push(`${x((i + 1 - caught) / good)},${y(caught / defective)}`);
  });
  const dot = svg("circle", {class: "threshold", r: 4});
  node.append(svg("polyline", {class: "curve", points: points.join(" ")}), dot);
  return {node, mark: (alarms, found) => fill(dot, {cx: x(alarms / good), cy: y(found / defective)}, [])};
}

function anomaliesReport({rows: all, summary}) {
  const rows = all.filter((row) => row.score != null).sort((a, b) => b.score - a.score);
  if (rows.length === 0) return [];
  const defective = rows.filter((row) => row.defective === true);
  const good = rows.filter((row) => row.defective === false);
  const judged = good.length + defective.length > 0;
  const trained = rows[0].threshold ?? rows[0].score;
  const low = Math.min(0, rows.at(-1).score, trained);
  const high = low + (1.02 * (Math.max(rows[0].score, trained) - low) || 1);

  const histogram = scoreHistogram(judged ?
    [{name: "good", style: "good", rows: good}, {name: "defective", style: "bad", rows: defective}] :
    [{name: "all", style: "good", rows}], low, high, trained);
  const roc = good.length > 0 && defective.length > 0 ? rocCurve(rows, good.length, defective.length) : null;
  const slider = html("input", {type: "range", min: low, max: high, step: "any", value: trained});
  const reset = html("button", {}, "Reset");
  const status = html("output");
  const cards = html("div");

  let threshold = trained;
  const flagged = (row) => row.score > threshold;
  const misjudged = (row) => judged && flagged(row) !== row.defective;
  const filters = new Map([["all images", () => true], ["flagged", flagged], ["passed", (row) => !flagged(row)]]);
  if (judged) filters.set("misses and false alarms", misjudged);
  const filter = html("select", {"aria-label": "Show"}, [...filters.keys()].map((name) => html("option", {}, name)));

  const verdict = (row) => {
    if (misjudged(row)) return row.defective ? "missed" : "false alarm";
    return flagged(row) ? "flagged" : "passed";
  };
  const describe = (row) => ({
    title: `${rounded(row.score)}: ${verdict(row)}`,
    detail: row.truth,
    bad: flagged(row),
    pictures: [picture("input", row.pictures?.input), picture("overlay", row.pictures?.overlay)],
  });
  const show = (value) => {
    threshold = value;
    const [caught, alarms] = [defective, good].map((group) => group.filter(flagged).length);
    status.textContent = `${rounded(threshold)} flags ${rows.filter(flagged).length} of ${rows.length}` +
      (judged ? `: ${caught} of ${defective.length} defective, ${alarms} of ${good.length} good` : "");
    histogram.mark(threshold);
    roc?.mark(alarms, caught);
    cards.replaceChildren(gallery(rows.filter(filters.get(filter.value)), describe));
  };
  slider.oninput = () => show(Number(rounded(slider.valueAsNumber)));
  filter.onchange = () => show(threshold);
  reset.onclick = () => show(slider.value = trained);
  show(trained);

  return [
    html("div", {class: "row"}, section("Scores and threshold", histogram.node), roc && section("ROC curve", roc.node),
      summary.kinds && section("Kinds", table(summary.kinds))),
    section("Images, worst first",
      html("p", {}, "To use another threshold, pass --threshold to engram run.",
        judged ? " A true defect is outlined in green on the input." : null),
      html("div", {class: "controls"}, filter, html("label", {}, "Threshold ", slider), reset, status), cards),
  ];
}
