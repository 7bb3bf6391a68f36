// What can be shown of a column in a year. `source` is the JSON key that says whether it is an estimate.

const raw = (column, key, slot) => column.metrics[key]?.[slot] ?? null;
const valuesIn = (column, slot) => raw(column, "valuesCount", slot);
const rowsIn = (column, slot) => valuesIn(column, slot) + raw(column, "nullCount", slot);

const level = (title, source, show, form = "line") => ({
  title,
  source,
  show,
  form,
  read: (column, slot) => raw(column, source, slot),
});
const count = (title, source) => level(title, source, amount, "bars");
const share = (title, key, of = valuesIn, source = key) => ({
  title,
  source,
  show: percent,
  form: "bars",
  isShare: true,
  read: (column, slot) =>
    raw(column, key, slot) !== null && of(column, slot) ? raw(column, key, slot) / of(column, slot) : null,
});

const METRICS = {
  nullProportion: share("Null share", "nullCount", rowsIn),
  distinctCount: count("Distinct values", "distinctCount"),
  mean: level("Mean", "mean", amount),
  median: level("Median", "median", amount),
  stddev: level("Standard deviation", "stddev", amount),
  min: level("Minimum", "min", exact),
  max: level("Maximum", "max", exact),
  sum: level("Sum", "sum", exact),
  topShare: share("Top value's share", "topCount", valuesIn, "topValues"),
  topValue: { ...level("Top value", "topValue", String), source: "topValues" },
  zeroCount: share("Zero share", "zeroCount"),
  blankCount: share("Blank share", "blankCount"),
  meanLength: level("Mean length", "meanLength", amount),
  minLength: level("Shortest", "minLength", amount),
  maxLength: level("Longest", "maxLength", amount),
  valuesCount: count("Values", "valuesCount"),
  nullCount: count("Nulls", "nullCount"),
  duplicateCount: share("Repeated share", "duplicateCount"),
  copyCount: share("Share equal to the next column", "copyCount"),
  nonFiniteCount: count("NaN or infinite", "nonFiniteCount"),
  implausibleCount: count("Implausible dates", "implausibleCount"),
};

const isEstimate = (column, source, slot) => Boolean(column.estimated[source]?.[slot]);
const hasMetric = (column, metric) => column.metrics.valuesCount?.some((_, slot) => metric.read(column, slot) !== null);

/** The metric as text, or null where it wasn't taken. */
function reading(column, metric, slot) {
  const value = metric.read(column, slot);
  return value === null ? null : about(isEstimate(column, metric.source, slot)) + metric.show(value);
}

/** Near enough to draw, also for an integer that came as text. Null for a date, and for what isn't finite. */
function drawable(value) {
  const number = typeof value === "string" ? Number(value.replaceAll(",", "")) : value;
  return Number.isFinite(number) ? number : null;
}

const rowsText = (table, count) => about(table.estimated.includes("rowCount")) + whole(count);
