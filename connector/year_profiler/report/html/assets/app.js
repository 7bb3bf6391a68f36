// The address says what is shown, so that Back works and a link can point to a table or a column.

const TABS = [
  plannedTables.length ? ["plan", "Plan", planView] : ["findings", "Findings", findingsView, openFindings.length],
  ["tables", "Tables", tablesView, run.tables.length],
  allKeys.length && ["keys", "Keys", keysView, allKeys.length],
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
/** The entries that columns have added to the history since the page beneath them. */
let columnsOpened = 0;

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
    columnsOpened = 0;
  }
  // A column opens over the page that links to it.
  if (column && shown) return openOver(table, column);
  if (table && columnName && !column) show(hash, "tables", () => [absent("column", columnName), tableView(table)]);
  else if (table) show(address("table", table.name) + optionsText(), "tables", () => tableView(table));
  else if (kind === "table") show(hash, "tables", () => [absent("table", name), tablesView()]);
  else if (kind === "columns") show(hash, "coverage", () => columnsView(name, columnName));
  else if (kind === "search") show(address("search", name), null, () => searchView(name));
  else show(address(tab) + optionsText(), tab, tabView);
  if (column) openOver(table, column, history.state?.columnsOpened ?? 0);
  else if (document.activeElement !== search) search.value = kind === "search" ? name : "";
}

const absent = (noun, name) =>
  h("p.card.faults.doubts", { role: "alert" }, `This report has no ${noun} named `, h("bdi.name", name), ".");

/** The address of a column keeps the choices made on its table's page, and how far back that page lies. */
function openOver(table, column, depth = history.state?.columnsOpened ?? columnsOpened + 1) {
  const isOverItsTable = shown.key.split("?")[0] === address("table", table.name);
  const target = address("table", table.name, column.name) + (isOverItsTable ? optionsText(shown.key) : "");
  columnsOpened = depth;
  history.replaceState({ columnsOpened }, "", target);
  openPanel(table, column);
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
  showPicked(view);
  scrollTo(0, page.top);
  if (!keepsFocus) takeFocus(view);
  for (const link of byId("tabs").children) link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
}

function openPanel(table, column) {
  const focused = panel.open && document.activeElement.id;
  fill(panel, columnPanel(table, column));
  if (!panel.open) panel.showModal();
  // The body takes the focus, so that the arrow keys scroll it.
  ((focused && panel.querySelector(`#${focused}:enabled`)) || panel.querySelector(".body")).focus();
}

function closePanel() {
  if (columnsOpened) history.go(-columnsOpened);
  else location.replace(shown.key);
  columnsOpened = 0;
}

/** The page that is shown goes by its new address from now on. */
function followOptions() {
  visited.delete(shown.key);
  shown.key = shown.key.split("?")[0] + optionsText();
  visited.set(shown.key, shown);
}

/** Paper has no buttons, so every list is lengthened and every cause unfolded. */
function showEverything() {
  const pending = () => view.querySelector("button.more:not([hidden]), .cause > details:not([open])");
  for (let node = pending(); node; node = pending()) node.showAll();
}

/** Unpacking takes a moment, and the cards that only printing draws would have none. */
async function loadForPrinting() {
  for (const table of run.tables) if (table.findings.length) await load(table);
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
  panel.addEventListener("cancel", (event) => {
    event.preventDefault();
    closePanel();
  });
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
  addEventListener("optionchange", followOptions);
  addEventListener("beforeprint", showEverything);
  history.scrollRestoration = "manual";
  recallPicks();
  navigate().then(loadForPrinting);
}

start();
