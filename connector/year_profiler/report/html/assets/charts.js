// Small charts by year. Shapes are SVG stretched to fit; labels are HTML, so that they keep their size.
// A point is {table, year, value, text, note, faint, severity}; `severity` marks it as flagged.
// In a chart by day, a point has `day` in the place of its table and year.

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const LOG_RATIO = 200;
const LEAST_SHARE_SCALE = 0.1;

function worst(findings, year) {
  return SEVERITIES.find((severity) => findings.some((f) => f.severity === severity && covers(f, year)));
}

function pointsOf(table, slots, findings, read) {
  return slots.map((slot) => {
    const year = table.years[slot];
    return { table, year, note: yearNote(table, slot), severity: worst(findings, year), ...read(slot) };
  });
}

function findingChart(finding) {
  const { table } = finding;
  const { metric, column: name, mix, months } = table.detail.charts[finding.id] ?? {};
  const column = columnNamed(table, name);
  if (metric === "rowCount") return rowsChart(table, [finding]);
  if (months) return monthsChart(table, finding, months);
  if (metric === "duplicateRows") return duplicatesChart(table, [finding]);
  if (mix?.length) return mixChart(table, column, metric, mix, [finding], name);
  return column && metricChart(table, column, METRICS[metric], [finding], name);
}

function rowsChart(table, findings) {
  const slots = findings.some((f) => f.kind === "implausible_date") ? [...table.years.keys()] : realSlots(table);
  const points = pointsOf(table, slots, findings, (slot) => ({
    value: table.rows[slot],
    text: `${rowsText(table, table.rows[slot])} rows`,
    faint: table.partial.includes(table.years[slot]),
  }));
  return barChart("Rows", points, short);
}

function duplicatesChart(table, findings) {
  const points = pointsOf(table, realSlots(table), findings, (slot) => {
    const year = table.detail.years[slot];
    if (year?.duplicateRows == null) return { value: null };
    const value = year.duplicateRows / year.rowCount;
    return { value, text: about(year.estimated.includes("duplicateRows")) + percent(value) };
  });
  return barChart("Share of rows that are copies", points, percent);
}

/** Whether a month of a year, which may be a fiscal one, has some of a finding's days. */
function hasDaysIn({ table, firstDay, lastDay }, year, month) {
  const key = `${year + (month < table.months[0] ? 1 : 0)}-${String(month).padStart(2, "0")}`;
  const last = lastDay ?? table.asOf ?? table.measured?.[1] ?? firstDay;
  return key >= firstDay.slice(0, 7) && key <= last.slice(0, 7);
}

function monthsChart(table, finding, months) {
  const slots = realSlots(table).filter((slot) => Math.abs(table.years[slot] - finding.year) <= 1);
  const points = slots.flatMap((slot) =>
    table.months.map((month, index) => {
      const [year, value] = [table.years[slot], table.detail.years[slot]?.months?.[index] ?? 0];
      const severity = months.length
        ? months.includes(month) && worst([finding], year)
        : hasDaysIn(finding, year, month) && finding.severity;
      return { table, year, month: MONTHS[month - 1], value, severity, text: `${rowsText(table, value)} rows` };
    }),
  );
  return barChart("Rows by month", points, short);
}

function metricChart(table, column, metric, findings, name) {
  const points = pointsOf(table, realSlots(table), findings, (slot) => ({
    value: drawable(metric.read(column, slot)),
    text: reading(column, metric, slot),
  }));
  const title = chartTitle(metric.title, column, metric.source, name);
  return metric.form === "line" ? lineChart(title, points) : barChart(title, points, metric.isShare ? percent : short);
}

const chartTitle = (title, column, source, name) =>
  `${name ? `${name} · ${title}` : title}${column.estimated[source] ? ", estimated" : ""}`;

function mixChart(table, column, source, mix, findings, name) {
  const colours = mix.map((one, i) =>
    one.way ? one.way + mix.filter((o) => o.way === one.way).indexOf(one) : `mix${i}`,
  );
  const points = pointsOf(table, realSlots(table), findings, (slot) => {
    const shares = mix.map((one) => one.shares[slot]);
    if (shares[0] === null) return { value: null };
    // A value that is absent from a year's most frequent may still be among its rarer ones.
    const part = (one, i) =>
      shares[i] && `${one.label} ${about(isEstimate(column, source, slot))}${percent(shares[i])}`;
    return {
      value: Math.min(1, sum(shares)),
      shares,
      text: mix.map(part).filter(Boolean).join("\n") || "not among the most frequent",
    };
  });
  const top = ceiling(points);
  const shapes = points.flatMap((point, x) =>
    (point.shares ?? []).map((part, i) =>
      bar(`rect.${colours[i]}`, x, sum(point.shares.slice(0, i)) / top, part / top),
    ),
  );
  const legend = h(
    "ul.legend",
    mix.map((one, i) => h("li", h(`i.swatch.${colours[i]}`), h("bdi", one.label))),
  );
  const title = chartTitle(source === "shapes" ? "Shapes" : "Values", column, source, name);
  return frame(title, points, shapes, [percent(top), "0"], legend);
}

/** A round number at or above the largest value. */
function ceiling(points) {
  const largest = Math.max(0, ...points.map((point) => point.value ?? 0));
  if (!largest) return 1;
  const unit = 10 ** Math.floor(Math.log10(largest));
  const steps = largest > 1 && unit === 1 ? [2, 3, 4, 5, 6, 8, 10] : [1, 1.5, 2, 3, 4, 5, 6, 8, 10];
  return unit * steps.find((step) => step * unit >= largest * (1 - 1e-9));
}

const bar = (selector, x, base, height) =>
  svg(selector, { x: x + 0.12, width: 0.76, y: 100 - 100 * (base + height), height: 100 * height });

function barChart(title, points, show) {
  // A stray null in one year mustn't tower like a fault.
  const isCalmShare = show === percent && !points.some((point) => point.severity);
  const top = Math.max(ceiling(points), isCalmShare ? LEAST_SHARE_SCALE : 0);
  const shapes = points.map(({ value, severity, faint }, x) =>
    value ? bar(`rect.bar.${severity || "usual"}${faint ? ".faint" : ""}`, x, 0, Math.max(value / top, 0.015)) : null,
  );
  const isFlat = points.every((point) => !point.value);
  return frame(isFlat ? `${title}: 0 ${points[0].day ? "throughout" : "in every year"}` : title, points, shapes, [show(top), "0"]);
}

/** From zero where there is one sign, so that noise doesn't look like news. Gives the top and bottom as `ends`. */
function lineScale(values, mayBeLog = true) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const isLog = mayBeLog && least > 0 && most / least > LOG_RATIO;
  const top = most > 0 ? ceiling([{ value: most }]) : least < 0 ? 0 : 1;
  const [low, high] = isLog ? [least, most] : [Math.min(least, 0), top];
  const scale = isLog ? Math.log : (value) => value / 2;
  const y = (value) => 100 - 100 * ((scale(value) - scale(low)) / (scale(high) - scale(low)));
  return { y, isLog, ends: [high, low] };
}

function linePath(selector, values, y) {
  const step = (value, x) => `${isNumber(values[x - 1]) ? "L" : "M"}${x + 0.5} ${y(value)}h0`;
  return svg(selector, { d: values.map((value, x) => (isNumber(value) ? step(value, x) : "")).join("") });
}

function lineChart(title, points) {
  const values = points.map((point) => point.value);
  const { y, ends, isLog } = lineScale(values.filter(isNumber));
  const dots = points.map(
    ({ value, severity }, x) =>
      isNumber(value) && svg(`path.dot.${severity || "usual"}`, { d: `M${x + 0.5} ${y(value)}h0` }),
  );
  return frame(isLog ? `${title}, log scale` : title, points, [linePath("path.line", values, y), dots], ends.map(short));
}

/** Runs of neighbouring points with the same severity, as {first, last, severity}. */
function flaggedRuns(points) {
  const runs = [];
  points.forEach(({ severity }, x) => {
    if (severity && points[x - 1]?.severity === severity) runs.at(-1).last = x;
    else if (severity) runs.push({ first: x, last: x, severity });
  });
  return runs;
}

/** Flagged years first, then the ends, then the middle, each only where it has room. */
function yearLabels(points, runs) {
  const { table } = points[0];
  const room = 1 + 3 * Math.max(4, yearLabel(table, points[0].year).length);
  const starts = [...points.keys()].filter((x) => points[x].year !== points[x - 1]?.year);
  const offset = points[0].month ? 6 : 0.5;
  const startOf = (run) => starts.findLast((x) => x <= run.first);
  const flagged = runs.map(startOf);
  const wanted = [...flagged, starts[0], starts.at(-1), starts[starts.length >> 1]];
  const placed = [];
  for (const x of wanted) {
    const at = (100 * (x + offset)) / points.length;
    if (placed.every((other) => Math.abs(other.at - at) > room)) placed.push({ at, x });
  }
  return placed.map(({ at, x }) =>
    h(flagged.includes(x) ? "b" : "span", { style: { left: `${at}%` } }, yearLabel(table, points[x].year)),
  );
}

function frame(title, points, shapes, [high, low], legend) {
  if (!points.some((point) => isNumber(point.value))) return null;
  const runs = flaggedRuns(points);
  const bands = runs.map(({ first, last, severity }) =>
    svg(
      `g.band.${severity}`,
      svg("rect", { x: first, width: last - first + 1, y: 0, height: 100 }),
      svg("path", { d: `M${first} 103H${last + 1}` }),
    ),
  );
  const step = middle(points.slice(1).map((point, x) => point.year - points[x].year));
  const breaks = points.map(
    ({ year }, x) => x > 0 && year - points[x - 1].year > Math.max(step, 1) && svg("path.break", { d: `M${x} 0V100` }),
  );
  // An empty place alone would read as 0.
  const gaps = points.flatMap(({ day, value }, x) =>
    day && !isNumber(value) ? svg("path.gap", { d: `M${x + 0.5} 0V100` }) : [],
  );
  const cursor = svg("rect.cursor", { width: 0, y: 0, height: 100 });
  const label = `${title}, ${extentOf(points)}`;
  const size = { viewBox: `0 0 ${points.length} 100`, preserveAspectRatio: "none" };
  const picture = svg("svg", { ...size, role: "img", "aria-label": label }, bands, cursor, breaks, gaps, shapes);
  followPointer(picture, cursor, points);
  const plot = h(
    "div.plot",
    h("div.scale", h("span", high), h("span", low)),
    picture,
    points[0].day ? h("div.days", dayLabels(points, runs)) : h("div.years", yearLabels(points, runs)),
  );
  const key = gaps.length > 0 && h("ul.legend", h("li", h("i.swatch.gap"), "no rows"));
  return h(`figure.chart${points.length > 45 ? ".dense" : ""}`, h("figcaption", title), plot, legend, key);
}

/** For a screen reader. */
function extentOf(points) {
  const [{ table, day }, flagged] = [points[0], points.filter((point) => point.severity)];
  if (day) return days(day, points.at(-1).day) + (flagged.length ? `; flagged from ${flagged[0].day}` : "");
  const years = yearRuns(table, [...new Set(flagged.map((point) => point.year))]);
  return span(table, points[0].year, points.at(-1).year) + (years && `; flagged: ${years}`);
}

function followPointer(picture, cursor, points) {
  function point(event) {
    const box = picture.getBoundingClientRect();
    const x = Math.max(
      0,
      Math.min(points.length - 1, Math.floor(((event.clientX - box.left) / box.width) * points.length)),
    );
    const { table, year, month, day, note, text } = points[x];
    const when = day ?? [month && `${month} `, yearLabel(table, year)];
    cursor.setAttribute("x", x);
    cursor.setAttribute("width", 1);
    showTip(cursor, [h("b", when), note && ` (${note})`, h("div", text ?? "no value")]);
  }
  picture.addEventListener("pointermove", point);
  picture.addEventListener("pointerdown", point);
  picture.addEventListener("pointerleave", (event) => {
    cursor.setAttribute("width", 0);
    if (event.pointerType !== "touch") hideTip();
  });
}
