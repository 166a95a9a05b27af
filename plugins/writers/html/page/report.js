const results = JSON.parse(document.getElementById("results").textContent);
const summary = results.summary ?? {};
const rows = results.rows.filter((row) => row.error == null);
const failures = results.rows.filter((row) => row.error != null);

const otherReport = () =>
  [section("Inputs", gallery(rows, (row) => ({pictures: [picture("input", row.pictures?.input)]})))];
const [title, report] = {
  classification: ["Classification", classificationReport],
  reconstruction: ["Reconstruction", reconstructionReport],
  anomalies: ["Anomaly detection", anomaliesReport],
}[summary.job ?? results.job] ?? ["Results", otherReport];

const unpictured = rows.filter((row) => !row.pictures).length;
document.title = `${title}: Engram report`;
fill(document.querySelector("main"), {class: summary.job ?? results.job}, [
  html("h1", {}, title),
  figures(summary.job ? summary : {records: rows.length, failed: failures.length}),
  unpictured > 0 ? html("p", {}, `To keep the page small, ${unpictured} of the least notable have no picture.`) : null,
  report({rows, summary, examples: results.examples}),
  failures.length > 0 ?
    section("Failed inputs", table(failures.map((row) => ({path: nameOf(row), error: row.error})))) : null,
]);
