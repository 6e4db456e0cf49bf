// The tree of folders and files. It is one stop for Tab, and the arrow keys move within it.
// A node's `all` counts everything below it, and `matching` what passes the status and the filter.
const nodes = new Map();

function nodeAt(path) {
  if (!nodes.has(path)) {
    const parent = path ? nodeAt(path.slice(0, Math.max(path.lastIndexOf("/"), 0))) : null;
    nodes.set(path, { path, parent, children: [], isOpen: false, all: noCounts() });
    parent?.children.push(nodes.get(path));
  }
  return nodes.get(path);
}

function* upFrom(node) {
  for (; node; node = node.parent) yield node;
}

function tally(field, path, state, amount) {
  for (const node of upFrom(nodeAt(path))) node[field][state] += amount;
}

// A folder that holds nothing but one other shares its row: `src/main/cpp`.
function lastOfChain(node) {
  while (node.children.length === 1 && node.children[0].children.length) node = node.children[0];
  return node;
}

// The node whose row stands for a path. An address from an older report may name one that is gone.
function rowNode(path) {
  return path ? nodes.has(path) && lastOfChain(nodes.get(path)) : root;
}

function openDownTo(node) {
  for (const above of upFrom(node)) above.isOpen = true;
}

const root = nodeAt("");
for (const [path, migrated] of data.files) tally("all", path, "migrated", migrated);
for (const check of checks) tally("all", check.path, check.state, 1);
openDownTo(lastOfChain(root));

function countMatching(matching) {
  for (const node of nodes.values()) node.matching = noCounts();
  for (const check of matching) tally("matching", check.path, check.state, 1);
}

// Under a filter, a row with no match is left out, unless it leads to the chosen one.
function* treeRows(node, name, depth, view) {
  yield treeRow(node, name, depth, view);
  if (!node.isOpen) return;
  const hasMatch = (child) => remaining(child.matching) + child.matching.kept > 0;
  const children = node.children
    .filter((child) => !(view.status || view.filter) || hasMatch(child) || isInside(view.folder, child.path))
    .sort((a, b) => remaining(b.matching) - remaining(a.matching) || a.path.localeCompare(b.path));
  for (const child of children) {
    const last = lastOfChain(child);
    yield* treeRows(last, last.path.slice(node.path && node.path.length + 1), depth + 1, view);
  }
}

function treeRow(node, name, depth, view) {
  const amount = (state) => element("span", node.matching[state] ? `amount ${state}` : "amount", number(node.matching[state]));
  const label = element("span", "label", element("span", "twisty"), element("span", "name", ...breakable(name)));
  const done = element("span", "done", bar(node.all), percentDone(node.all));
  const row = element("div", "folder", label, done, amount("rewritable"), amount("manual"));
  const isChosen = node === rowNode(view.folder);
  row.style.setProperty("--depth", depth);
  row.title = `${name}: ${number(node.all.migrated)} migrated, ${number(node.matching.rewritable)} rewritable, ${number(node.matching.manual)} manual`;
  return Object.assign(row, {
    node,
    id: `folder:${encodeURIComponent(node.path)}`,
    role: "treeitem",
    tabIndex: isChosen ? 0 : -1,
    ariaLabel: row.title,
    ariaLevel: depth + 1,
    ariaSelected: isChosen,
    ariaExpanded: node.children.length ? node.isOpen : null,
  });
}

function drawTree(view) {
  const rows = document.createDocumentFragment();
  for (const row of treeRows(root, "All folders", 0, view)) rows.append(row);
  if (!rows.querySelector("[aria-selected=true]")) rows.firstChild.tabIndex = 0;
  byId("folders").replaceChildren(rows);
}

// Only the tree scrolls, not the page.
function revealChosenRow() {
  const row = byId("folders").querySelector("[aria-selected=true]")?.getBoundingClientRect();
  const tree = byId("folders").getBoundingClientRect();
  if (row && (row.bottom < tree.top || row.top > tree.bottom)) byId("folders").scrollTop += row.top - tree.top - tree.height / 3;
}

// `choose` gets the path of a row that is clicked, and `redraw` is called when one opens or closes.
function listenToTree(choose, redraw) {
  function setOpen(row, isOpen) {
    row.node.isOpen = isOpen;
    redraw();
  }
  byId("folders").onclick = (event) => {
    const row = event.target.closest("[role=treeitem]");
    if (row?.ariaExpanded && event.target.matches(".twisty")) setOpen(row, !row.node.isOpen);
    else if (row) choose(row.node.path);
  };
  byId("folders").onkeydown = (event) => {
    const row = event.target;
    const parentRow = () => [...row.parentNode.children].findLast((other) => other !== row && isInside(row.node.path, other.node.path));
    const action = {
      ArrowDown: () => row.nextSibling?.focus(),
      ArrowUp: () => row.previousSibling?.focus(),
      ArrowRight: () => (row.ariaExpanded === "false" ? setOpen(row, true) : row.nextSibling?.focus()),
      ArrowLeft: () => (row.ariaExpanded === "true" ? setOpen(row, false) : parentRow()?.focus()),
      Home: () => row.parentNode.firstChild.focus(),
      End: () => row.parentNode.lastChild.focus(),
      Enter: () => choose(row.node.path),
      " ": () => choose(row.node.path),
    }[event.key];
    if (action && row.node && !event.altKey && !event.metaKey) {
      event.preventDefault();
      action();
    }
  };
}
