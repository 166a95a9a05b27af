function reconstructionReport({rows}) {
  const measured = rows.some((row) => row.psnr != null);
  if (measured) rows.sort((a, b) => a.psnr - b.psnr);
  const measures = (row, fields) => fields.filter((field) => row[field] != null)
    .map((field) => `${heading(field)} ${shown(field, row[field])}`).join(", ");
  return [section(measured ? "Results, worst first" : "Results", gallery(rows, (row) => ({
    title: measures(row, ["psnr"]),
    detail: measures(row, ["gap_psnr", "ssim"]),
    pictures: [picture("input", row.pictures?.input), picture("result", row.pictures?.result),
      picture("truth", row.pictures?.truth),
      picture(measured ? "difference from truth" : "difference", row.pictures?.difference)],
  })))];
}
