// A row has `truth` where its label is known, and `stranger` if the model was never taught that label.
const MATRIX_CLASSES = 50;

function confusionMatrix(rows) {
  const classes = new Map();
  const classOf = (label) => {
    if (!classes.has(label)) classes.set(label, {label, images: 0, mistakes: 0, takenFor: new Map()});
    return classes.get(label);
  };
  for (const row of rows) {
    const [truth, answer] = [classOf(row.truth), classOf(row.nearest)];
    truth.images++;
    truth.takenFor.set(answer, (truth.takenFor.get(answer) ?? 0) + 1);
    if (truth !== answer) for (const party of [truth, answer]) party.mistakes++;
  }
  const order = new Intl.Collator(undefined, {numeric: true});
  const listed = [...classes.values()].sort((a, b) => b.mistakes - a.mistakes).slice(0, MATRIX_CLASSES)
    .sort((a, b) => order.compare(a.label, b.label));

  const header = ({label}) => html("th", {title: label}, html("span", {}, label));
  const cell = (truth, answer) => {
    const count = truth.takenFor.get(answer);
    if (!count) return html("td");
    const strength = Math.round(6 + 64 * Math.sqrt(count / truth.images));
    return html("td", {
      title: `${truth.label} taken for ${answer.label}`,
      style: `background: color-mix(in srgb, var(${truth === answer ? "--good" : "--bad"}) ${strength}%, transparent)`,
    }, String(count));
  };
  const matrix = html("table", {class: "matrix", style: `--cell: ${listed.length > 20 ? 17 : 36}px`},
    html("tr", {}, html("th"), listed.map(header)),
    listed.map((truth) => html("tr", {}, header(truth), listed.map((answer) => cell(truth, answer)))));
  const cut = classes.size > listed.length ? ` These are the ${listed.length} most confused of ${classes.size}.` : "";
  return section("Confusion matrix", html("div", {class: "scroll"}, matrix),
    html("p", {}, `Rows are true classes; columns are the nearest.${cut}`));
}

function classificationReport({rows, summary, examples}) {
  const exampleOf = new Map(examples);
  const judged = rows.filter((row) => row.truth != null && !row.stranger);
  const mistakes = judged.filter((row) => row.nearest !== row.truth);
  const admitted = rows.filter((row) => row.stranger && row.label != null);
  const wrong = new Set([...mistakes, ...admitted]);

  const verdict = (row) => {
    if (row.nearest == null) return "no answer";
    if (wrong.has(row)) return `${row.truth} taken for ${row.nearest}`;
    return row.label === null ? `refused; nearest is ${row.nearest}` : row.nearest;
  };
  const describe = (row) => ({
    title: verdict(row),
    detail: row.confidence == null ? "" : `confidence ${row.confidence.toFixed(2)}`,
    bad: wrong.has(row),
    pictures: [picture("input", row.pictures?.input),
      wrong.has(row) ? picture(`an example of ${row.nearest}`, exampleOf.get(row.nearest)) : null],
  });
  const listing = (title, chosen, direction) => chosen.length === 0 ? null :
    section(`${title} (${chosen.length})`,
      gallery(chosen.sort((a, b) => direction * (a.confidence - b.confidence)), describe));

  const answered = judged.filter((row) => row.nearest != null);
  return [
    html("div", {class: "row"}, answered.length > 0 ? confusionMatrix(answered) : null,
      summary.classes?.length > 0 ?
        section("Classes, weakest first", table(summary.classes.sort((a, b) => (a.recall ?? 1) - (b.recall ?? 1)))) : null),
    listing("Mistakes, surest first", mistakes, -1),
    listing("Strangers that were given a name", admitted, -1),
    listing(wrong.size > 0 ? "Other answers, least sure first" : "Answers, least sure first",
      rows.filter((row) => !wrong.has(row)), 1),
  ];
}
