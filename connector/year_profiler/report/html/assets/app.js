// The address says what is shown, so that Back works and a link can point to a table or a column.

const TABS = [
  plannedTables.length ? ["plan", "Plan", planView] : ["findings", "Findings", findingsView, openFindings.length],
  ["tables", "Tables", tablesView, run.tables.length],
  schemaChanges.length && ["schema", "Schema changes", schemaView, schemaChanges.filter(isOpen).length],
  ["coverage", "Coverage", coverageView],
  ["cost", "Cost", costView],
].filter(Boolean);
const SEARCH_PAUSE_MS = 120;

const [view, panel, search] = ["view", "panel", "search"].map(byId);
/** Pages that were left, as they were left: filters, lengthened lists and scroll position. */
const visited = new Map();
const MOST_VISITED = 8;
let shown = null;
let beforeSearch = "#";

function route() {
  try {
    return location.hash.slice(1).split("/").map(decodeURIComponent);
  } catch {
    return [];
  }
}

async function navigate() {
  const hash = location.hash;
  const [kind, name = "", columnName] = route();
  const table = kind === "table" && run.tables.find((each) => address(each.name) === address(name));
  if (table) await load(table);
  if (hash !== location.hash) return;
  hideTip();
  const column = table && columnNamed(table, columnName);
  const [tab, , tabView] = TABS.find(([key]) => key === kind) ?? TABS[0];
  if (!column) {
    panel.close();
    fill(panel);
  }
  // A column opens over the page that links to it.
  if (column && shown) return openPanel(table, column);
  if (table) show(address("table", table.name), "tables", () => tableView(table));
  else if (kind === "search") show(address("search", name), null, () => searchView(name));
  else show(address(tab), tab, tabView);
  if (column) openPanel(table, column);
  else if (document.activeElement !== search) search.value = kind === "search" ? name : "";
}

function show(key, tab, render) {
  if (shown?.key === key) return;
  if (shown) shown.top = scrollY;
  const page = visited.get(key) ?? { key, node: h("div", render()), top: 0 };
  visited.delete(key);
  visited.set(key, page);
  if (visited.size > MOST_VISITED) visited.delete(visited.keys().next().value);
  const keepsFocus = !shown || document.activeElement.closest("header.top");
  shown = page;
  fill(view, page.node);
  scrollTo(0, page.top);
  if (!keepsFocus) takeFocus(view);
  for (const link of byId("tabs").children) link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
}

function openPanel(table, column) {
  const focused = panel.open && document.activeElement.id;
  fill(panel, columnPanel(table, column));
  if (!panel.open) panel.showModal();
  (panel.querySelector(`#${focused || "close"}:enabled`) ?? byId("close")).focus();
}

function closePanel() {
  location.replace(shown.key);
}

function searchFor(query) {
  const isSearching = route()[0] === "search";
  if (!isSearching) beforeSearch = location.hash || "#";
  const target = query.trim() ? address("search", query.trim()) : beforeSearch;
  if (isSearching) location.replace(target);
  else location.assign(target);
}

function start() {
  const tabLink = ([key, title, , count]) =>
    h("a", { href: `#${key}` }, title, count != null && h("span.count", whole(count)));
  const measured = run.tables.flatMap((table) => table.measured ?? []).sort();
  fill(byId("tabs"), TABS.map(tabLink));
  fill(byId("measured"), measured.length > 0 && ` · measured ${days(measured[0], measured.at(-1))}`);
  let pause;
  search.hidden = false;
  search.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(() => searchFor(search.value), SEARCH_PAUSE_MS);
  });
  panel.addEventListener("cancel", closePanel);
  panel.addEventListener("click", (event) => event.target === panel && closePanel());
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideTip();
    if (event.key !== "/" || panel.open || event.target.matches("input, select")) return;
    event.preventDefault();
    search.select();
    search.focus();
  });
  addEventListener("scroll", hideTip, true);
  addEventListener("hashchange", navigate);
  history.scrollRestoration = "manual";
  navigate();
}

start();
