// Building blocks. Names and labels enter the page only as text nodes and attribute values.
const PAGE_SIZE = 60;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child != null));
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const section = (title, ...children) => html("section", {}, html("h2", {}, title), ...children);
const rounded = (value) => String(Number(value.toPrecision(4)));
const percent = (share) => `${(100 * share).toFixed(share > 0.999 && share < 1 ? 2 : 1)}%`;

const SHARES = new Set(["accuracy", "named_rightly", "named_wrongly", "refused", "strangers_refused", "precision",
  "recall", "restored", "image_auroc", "pixel_auroc", "pixel_ap", "aupro", "best_dice", "caught", "false_alarms"]);

const heading = (field) =>
  field.replaceAll("_", " ").replace(/\b(auroc|ap|aupro|psnr|ssim)\b/g, (word) => word.toUpperCase())
    .replace("dice", "Dice");

function shown(field, value) {
  if (typeof value !== "number") return String(value ?? "–");
  if (SHARES.has(field)) return percent(value);
  if (field.endsWith("psnr")) return `${value.toFixed(1)} dB`;
  return Number.isInteger(value) ? String(value) : rounded(value);
}

function figures(summary) {
  const scalars = Object.entries(summary).filter(([field, value]) => field !== "job" && typeof value !== "object");
  return html("dl", {}, scalars.map(([field, value]) =>
    html("div", {}, html("dt", {}, heading(field)), html("dd", {}, shown(field, value)))));
}

// Adds the items to `container` a page at a time, so that a long run opens quickly. Returns the button for more.
function paged(container, items, render) {
  const more = html("button");
  let count = 0;
  more.onclick = () => {
    container.append(...items.slice(count, count += PAGE_SIZE).map(render));
    more.hidden = count >= items.length;
    more.textContent = `Show more (${items.length - count} left)`;
  };
  more.onclick();
  return more;
}

function table(rows) {
  const fields = Object.keys(rows[0]);
  const align = (field) => (typeof rows[0][field] === "string" ? {} : {class: "number"});
  const body = html("table", {}, html("tr", {}, fields.map((field) => html("th", align(field), heading(field)))));
  const more = paged(body, rows, (row) =>
    html("tr", {}, fields.map((field) => html("td", align(field), shown(field, row[field])))));
  return html("div", {class: "scroll"}, body, more);
}

const nameOf = (row) => (row.index == null ? row.path : `${row.path}[${row.index}]`);

function picture(caption, source) {
  if (!source) return null;
  const coarse = source.startsWith("data:image/png");
  return html("figure", {}, html("img", {src: source, alt: caption, class: coarse ? "coarse" : ""}),
    html("figcaption", {}, caption));
}

const card = (row, {title, detail, bad, pictures}) =>
  html("article", {class: bad ? "bad" : ""}, html("div", {}, pictures), html("b", {}, title),
    html("small", {}, detail), html("small", {title: nameOf(row)}, nameOf(row).split("/").slice(-3).join("/")));

function gallery(rows, describe) {
  const cards = html("div", {class: "cards"});
  return html("div", {}, cards, paged(cards, rows, (row) => card(row, describe(row))));
}
