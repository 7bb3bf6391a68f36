// Numbers and keys as people read them. A number that arrives as text is too large to be exact here, and stays text.

const formatter = (options) => new Intl.NumberFormat("en-US", options).format;
const whole = formatter({ maximumFractionDigits: 0 });
const fewDigits = formatter({ maximumSignificantDigits: 4 });
const allDigits = formatter({ maximumSignificantDigits: 15 });
const abridged = formatter({ notation: "compact", maximumSignificantDigits: 3 });

const isNumber = (value) => typeof value === "number";
const isExtreme = (value) => value !== 0 && (Math.abs(value) >= 1e16 || Math.abs(value) < 1e-4);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const sentenceCase = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
const about = (isEstimate) => (isEstimate ? "~" : "");

function amount(value) {
  if (!isNumber(value)) return value;
  if (isExtreme(value)) return value.toExponential(3);
  return Math.abs(value) >= 1000 ? whole(value) : fewDigits(value);
}

function exact(value) {
  if (!isNumber(value) || isExtreme(value)) return String(value);
  return Number.isInteger(value) ? whole(value) : allDigits(value);
}

const short = (value) => (isExtreme(value) || Math.abs(value) >= 1e15 ? value.toExponential(1) : abridged(value));

/** Never rounds a few rows to none, or nearly all to all. */
function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  return `${(share * 100).toFixed((share > 0 && share < 0.0095) || (share > 0.99 && share < 1) ? 1 : 0)}%`;
}

function bytes(size) {
  const power = Math.min(5, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${amount(Number((size / 1000 ** power).toPrecision(3)))} ${["bytes", "kB", "MB", "GB", "TB", "PB"][power]}`;
}

const duration = (seconds) => (seconds < 120 ? `${seconds.toFixed(1)} s` : `${whole(seconds / 60)} min`);
const yearLabel = (table, year) => table.labels[year] ?? `${year}`;
const span = (table, first, last) => [...new Set([first, last])].map((year) => yearLabel(table, year)).join("–");
const days = (first, last) => (first === last ? first : `${first} to ${last}`);

function yearRuns(table, years) {
  const runs = [];
  for (const year of years) runs.push([runs.at(-1)?.[1] === year - 1 ? runs.pop()[0] : year, year]);
  return runs.map((run) => span(table, ...run)).join(", ");
}

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

function middle(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const SEVERITIES = ["critical", "warning", "info"];
const OUTCOMES = { too_few_years: "Too little history to judge", not_judged: "Not fully judged" };
const outcomeWord = (key) => OUTCOMES[key] ?? sentenceCase(key);
const KINDS = {
  starts_filled: "Starts being filled",
  stops_filled: "Stops being filled",
  stale: "Rows are overdue",
  out_of_order: "Dates out of order",
  formula_broken: "Relation in a row is broken",
  rule_broken: "Your rule is broken",
  non_finite: "NaN or infinity",
};
const kindWord = (key) => KINDS[key] ?? sentenceCase(key);
const outcomeBadge = (key) => h(`span.badge.${key}`, outcomeWord(key));
const mark = (severity) => h(`i.mark.${severity}`);
const severityBadge = (severity) => h(`span.badge.${severity}`, mark(severity), sentenceCase(severity));
