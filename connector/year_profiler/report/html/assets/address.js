// The address, as in #table/orders?metric=mean. Its path names a page, and its options hold that page's choices.

const address = (...parts) => "#" + parts.map((part) => encodeURIComponent(part.toWellFormed?.() ?? part)).join("/");
const tableLink = (table) => h("a.name", { href: address("table", table.name) }, table.name);
const columnLink = (table, name) => h("a.name", { href: address("table", table.name, name) }, name);
/** For a list in which a nested field stands under its parent, and so needs only the rest of its name. */
const fieldLink = (table, { name, parent }, attributes) =>
  h(
    parent ? "a.name.field" : "a.name",
    { href: address("table", table.name, name), title: name, ...attributes },
    parent ? [h("span.unseen", parent), name.slice(parent.length)] : name,
  );

function route() {
  try {
    return location.hash.slice(1).split("?")[0].split("/").map(decodeURIComponent);
  } catch {
    return [];
  }
}

const optionsText = (hash = location.hash) => hash.match(/\?.*/)?.[0] ?? "";
const option = (name) => new URLSearchParams(optionsText()).get(name) ?? "";

/** A choice takes the place of the address, so that Back leaves the page and doesn't undo each click. */
function setOption(name, value) {
  const options = new URLSearchParams(optionsText());
  if (value) options.set(name, value);
  else options.delete(name);
  const text = String(options) && `?${options}`;
  history.replaceState(history.state, "", (location.hash.split("?")[0] || "#findings") + text);
  dispatchEvent(new Event("optionchange"));
}
