// A table's columns by its years, coloured by one metric. Flagged cells carry a frame and a sign as well.

const HEAT_METRICS = metricKeys((metric, key) => metric.chart === "always" || (metric.chart && metric.isShare) || key === "topShare");
const SHARE_STEPS = [0, 0.02, 0.1, 0.3, 0.7];
const RATIO_STEPS = [1.15, 1.5, 2, 4];
const CELLS_AT_ONCE = 6000;

function heatMap(table) {
  const keys = HEAT_METRICS.filter((key) => table.columns.some((column) => hasMetric(column, METRICS[key])));
  if (!keys.length || !table.years.length) return null;
  const flagged = table.columns.filter((column) => column.outcome === "flagged");
  const box = h("div");
  const sets = { "": table.columns, flagged };
  const hasChoice = flagged.length > 0 && flagged.length < table.columns.length;
  let set = hasChoice && option("columns") === "flagged" ? "flagged" : "";
  let key = keys.includes(option("metric")) ? option("metric") : keys[0];
  function draw() {
    const left = box.querySelector(".scroll")?.scrollLeft;
    const grid = heatGrid(table, sets[set], METRICS[key]);
    const scroller = grid.querySelector(".scroll");
    fill(box, heatLegend(METRICS[key]), sideways(scroller), grid);
    // Where not all years fit, the latest matter most.
    requestAnimationFrame(() => (scroller.scrollLeft = left ?? scroller.scrollWidth));
  }
  function chooseMetric(chosen) {
    setOption("metric", (key = chosen));
    draw();
  }
  function chooseColumns(chosen) {
    setOption("columns", (set = chosen));
    draw();
  }
  const names = [
    ["", "All columns"],
    ["flagged", ["Flagged", h("span.count", flagged.length)]],
  ];
  const filters = h(
    "div.filters",
    choice(
      "Metric",
      keys.map((each) => [each, METRICS[each].title]),
      key,
      chooseMetric,
    ),
    hasChoice && choice("Columns", names, set, chooseColumns),
  );
  draw();
  return [filters, box];
}

/** Buttons that are there only while more years lie to their side. */
function sideways(scroller) {
  const button = (label, way) =>
    h("button.link", { type: "button", onclick: () => scroller.scrollBy((way * scroller.clientWidth) / 2, 0) }, label);
  const [earlier, later] = [button("‹ Earlier years", -1), button("Later years ›", 1)];
  function update() {
    earlier.hidden = scroller.scrollLeft < 2;
    later.hidden = scroller.scrollLeft + scroller.clientWidth > scroller.scrollWidth - 2;
  }
  scroller.addEventListener("scroll", update);
  new ResizeObserver(update).observe(scroller);
  return h("div.sideways", earlier, later);
}

function heatLegend(metric) {
  const swatches = (...classes) =>
    h(
      "span.ramp",
      classes.map((name) => h(`i.swatch.${name}`)),
    );
  const scale = metric.isShare
    ? ["0%", swatches("s0", "s1", "s2", "s3", "s4", "s5"), "100%"]
    : ["¼", swatches("d4", "d3", "d2", "d1", "s0", "u1", "u2", "u3", "u4"), "4 times the column's usual"];
  return h(
    "ul.legend",
    h("li", scale),
    h("li", h("i.swatch.void"), "no value"),
    SEVERITIES.map((each) => h("li", mark(each), each)),
  );
}

/** The class that colours a value: shares on one scale, levels against the column's median year. */
function shader(values, metric) {
  if (metric.isShare) return (value) => `s${SHARE_STEPS.filter((step) => value > step).length}`;
  const usual = middle(values);
  const reach = Math.max(...values.map((value) => Math.abs(value - usual)));
  // A ratio says nothing where the sign changes, so there the farthest year gets the middle shade.
  const hasOneSign = usual !== 0 && values.every((value) => value * usual >= 0);
  return (value) => {
    if (value === usual) return "s0";
    const ratio = hasOneSign ? Math.max(value / usual, usual / value) : 1 + Math.abs(value - usual) / reach;
    const step = RATIO_STEPS.filter((least) => ratio >= least).length;
    return step ? `${value > usual ? "u" : "d"}${step}` : "s0";
  };
}

function heatGrid(table, columns, metric) {
  const body = h("tbody", rowCountLine(table));
  const grid = h(
    "table.heat",
    { role: "grid", "aria-label": `${metric.title} by column and year`, style: { "--years": table.years.length } },
    h("thead", yearsLine(table)),
    body,
  );
  const line = (column) => columnLine(table, column, metric);
  const view = paged(columns, Math.ceil(CELLS_AT_ONCE / table.years.length), line, body, h("div.card.scroll.heat-frame", grid));
  body.rows[0].cells[0].tabIndex = 0;
  steer(grid, table);
  new ResizeObserver(() => fitLabels(grid, table)).observe(grid);
  return view;
}

/** Numbers in the cells, and every year's label, only where they have room. */
function fitLabels(grid, table) {
  const heads = [...grid.rows[0].cells].slice(1);
  const width = heads[0].getBoundingClientRect().width;
  grid.classList.toggle("roomy", width >= 46);
  grid.classList.toggle("tight", width < 12);
  const needed = 6 + 7 * Math.max(4, heads.at(-1).textContent.length);
  const every = [1, 2, 5, 10].find((step) => step * width >= needed) ?? 10;
  const wanted = [...heads.keys()].filter((slot) => table.years[slot] % every === 0);
  const strays = table.strays.map((year) => table.years.indexOf(year));
  const placed = [];
  for (const slot of [...strays, ...wanted, ...heads.keys()]) {
    if (placed.every((other) => Math.abs(other - slot) >= every)) placed.push(slot);
  }
  heads.forEach((head, slot) => head.classList.toggle("labelled", placed.includes(slot)));
}

const afterBreak = (table, slot) => (slot && table.years[slot] - table.years[slot - 1] > 1 ? ".broken" : "");

function yearsLine(table) {
  const head = (year, slot) => h(`th${afterBreak(table, slot)}`, { scope: "col" }, h("span", yearLabel(table, year)));
  return h("tr", h("th", { scope: "col" }, "Column"), table.years.map(head));
}

/** A line of cells. `cell` gives a slot's class and content; `describe` is called only when someone points at one. */
function heatLine(table, head, findings, cell, describe) {
  const severities = table.years.map((year) => worst(flagging(findings, year), year));
  const cells = severities.map((severity, slot) => {
    const [shade, content] = cell(slot);
    if (!severity) return h(`td.${shade}${afterBreak(table, slot)}`, content);
    const [starts, ends] = [severities[slot - 1] !== severity, severities[slot + 1] !== severity];
    const classes = `${shade}.flag.${severity}${starts ? ".starts" : ""}${ends ? ".ends" : ""}${afterBreak(table, slot)}`;
    return h(`td.${classes}`, starts && mark(severity), content, h("span.unseen", ` flagged, ${severity}`));
  });
  const explain = (slot) => [
    describe(slot),
    flagging(findings, table.years[slot]).map((f) => h("p", mark(f.severity), " ", f.message)),
  ];
  return Object.assign(h("tr", h("th", { scope: "row" }, head), cells), { explain });
}

function rowCountLine(table) {
  const most = Math.max(1, ...realSlots(table).map((slot) => table.rows[slot]));
  const cell = (slot) => {
    const height = `${table.rows[slot] ? Math.max(4, Math.min(100, (100 * table.rows[slot]) / most)) : 0}%`;
    const text = about(table.estimated.includes("rowCount")) + short(table.rows[slot]);
    return ["rows", [h("i.column-bar", { style: { height } }), h("span.value", text)]];
  };
  const loads = table.findings.filter((finding) => !finding.columns.length);
  return heatLine(table, h("b", "Rows"), loads, cell, (slot) => h("div", `${rowsText(table, table.rows[slot])} rows`));
}

function columnLine(table, column, metric) {
  const values = table.years.map((_, slot) => drawable(metric.read(column, slot)));
  const real = realSlots(table)
    .map((slot) => values[slot])
    .filter(isNumber);
  const shade = shader(real.length ? real : values.filter(isNumber), metric);
  const cell = (slot) => {
    if (values[slot] === null) return ["void"];
    const text = about(isEstimate(column, metric.source, slot)) + (metric.isShare ? percent : short)(values[slot]);
    return [values[slot] === 0 && metric.isShare ? "s0.zero" : shade(values[slot]), text];
  };
  const absence = (slot) => (column.outcome === "skipped" ? "skipped" : table.rows[slot] ? "no value" : "no rows");
  const describe = (slot) =>
    h("div", h("bdi", column.name), `\n${metric.title}: ${reading(column, metric, slot) ?? absence(slot)}`);
  const link = fieldLink(table, column, { tabindex: -1 });
  return Object.assign(heatLine(table, link, findingsOf(table, column), cell, describe), { link });
}

/** One stop for the Tab key; arrows move within, and Enter or a click opens the column. */
function steer(grid, table) {
  const body = grid.tBodies[0];
  let [isFinger, tapped] = [false, null];
  const cellOf = (event) => event.target.closest("tbody :is(td, th)");
  function explain(cell) {
    if (!cell?.cellIndex) return hideTip();
    const slot = cell.cellIndex - 1;
    const note = yearNote(table, slot);
    showTip(cell, [h("b", yearLabel(table, table.years[slot])), note && ` (${note})`, cell.parentNode.explain(slot)]);
  }
  function moveTo(cell) {
    body.querySelectorAll("[tabindex='0']").forEach((other) => other.setAttribute("tabindex", -1));
    cell.tabIndex = 0;
    cell.focus();
  }
  function onKey(event) {
    const cell = cellOf(event) ?? event.target.cells[0];
    const [y, x] = [cell.parentNode.sectionRowIndex, cell.cellIndex];
    const moves = {
      ArrowUp: [y - 1, x],
      ArrowDown: [y + 1, x],
      ArrowLeft: [y, x - 1],
      ArrowRight: [y, x + 1],
      PageUp: [y - 10, x],
      PageDown: [y + 10, x],
      Home: [y, 0],
      End: [y, table.years.length],
    };
    if (event.altKey || event.metaKey) return;
    if (event.key === "Enter" || event.key === " ") cell.parentNode.link?.click();
    else if (event.key in moves) {
      const [line, place] = moves[event.key];
      const target = body.rows[Math.max(0, Math.min(line, body.rows.length - 1))].cells[place] ?? cell;
      moveTo(target);
      // After the scrolling that focus may cause, which hides the tip.
      requestAnimationFrame(() => explain(target));
    } else return;
    event.preventDefault();
  }
  body.addEventListener("keydown", onKey);
  body.addEventListener("click", (event) => {
    const cell = cellOf(event);
    if (!cell || event.target.closest("a")) return;
    // A finger can't hover, so its first tap tells the year and the number, and its second opens the column.
    const isFirstTap = isFinger && cell.cellIndex > 0 && cell !== tapped;
    tapped = cell;
    moveTo(cell);
    if (isFirstTap) requestAnimationFrame(() => explain(cell));
    else cell.parentNode.link?.click();
  });
  body.addEventListener("pointerdown", (event) => (isFinger = event.pointerType === "touch"));
  body.addEventListener("pointerover", (event) => explain(cellOf(event)));
  body.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hideTip());
  body.addEventListener("focusout", hideTip);
}
