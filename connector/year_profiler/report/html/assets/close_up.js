// A finding's number in the weeks around its first day, and its segment against the other rows.

const CLOSE_UP_FORMS = {
  share: ["Share affected", percent],
  rows: ["Rows", whole],
  size: ["Typical size", amount],
  length: ["Mean length", amount],
};

/** The first day of a step, as in 2021-03-14. */
function dayOfStep({ start, step }, place) {
  const day = new Date(`${start}T00:00:00Z`);
  if (step === "month") day.setUTCMonth(day.getUTCMonth() + place);
  else day.setUTCDate(day.getUTCDate() + place * (step === "week" ? 7 : 1));
  return day.toISOString().slice(0, 10);
}

function closeUpChart(finding) {
  const closeUp = finding.table.detail.closeUps[finding.id];
  if (!closeUp || !finding.firstDay) return null;
  const { form, step } = closeUp;
  const [values, rest] = [closeUp.values, closeUp.rest].map((line) => line?.map((n) => (form === "rows" ? (n ?? 0) : n)));
  const [noun, show] = CLOSE_UP_FORMS[form];
  const said = (value) => (isNumber(value) ? show(value) : "no rows");
  const points = values.map((value, x) => {
    const day = dayOfStep(closeUp, x);
    const isFaulty = dayOfStep(closeUp, x + 1) > finding.firstDay && day <= (finding.lastDay ?? day);
    const text = rest ? `the segment: ${said(value)}\nother rows: ${said(rest[x])}` : said(value);
    return { day: step === "month" ? day.slice(0, 7) : day, value, text, severity: isFaulty && finding.severity };
  });
  const title = `${noun} by ${step}`;
  if (rest) return segmentChart(title, points, rest, finding, form === "share" ? percent : short);
  return form === "share" || form === "rows"
    ? barChart(title, points, form === "share" ? percent : short)
    : lineChart(title, points);
}

function segmentChart(title, points, rest, finding, show) {
  const lines = [rest, points.map((point) => point.value)];
  const { y, ends, isLog } = lineScale(lines.flat().filter(isNumber), show !== percent);
  const shapes = [linePath("path.line", lines[0], y), linePath(`path.line.segment-line.${finding.severity}`, lines[1], y)];
  const legend = h(
    "ul.legend",
    h("li", h(`i.swatch.toned.${finding.severity}`), h("bdi", finding.segment)),
    h("li", h("i.swatch.toned.usual"), "other rows"),
  );
  return frame(isLog ? `${title}, log scale` : title, points, shapes, ends.map(show), legend);
}

/** The first day of the fault, and the ends where they have room. */
function dayLabels(points, runs) {
  const at = (x) => (100 * (x + 0.5)) / points.length;
  const first = runs[0]?.first;
  const label = (tag, x) => h(tag, { style: { left: `${Math.max(11, Math.min(89, at(x)))}%` } }, points[x].day);
  const ends = [0, points.length - 1].filter((x) => first == null || Math.abs(at(x) - at(first)) > 36);
  return [first != null && label("b", first), ends.map((x) => label("span", x))];
}
