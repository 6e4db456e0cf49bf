// The view is a folder, a status and a filter. It lives in the address, and all else is drawn from it.
const CHECKS_AT_ONCE = 50;
const STATUS_NAMES = new Map([["", "All that remain"], ["rewritable", "Rewritable"], ["manual", "Manual"], ["kept", "Kept"]]);
let view, matching, shownCount;
let isTyping = false; // One run of keystrokes is one step for Back.

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [folder, status, filter] = ["folder", "status", "filter"].map((key) => given.get(key) ?? "");
  // People type `./src/core`, `src/core/` and `src\core` too.
  const steps = nodes.has(folder) ? [folder] : folder.split(/[/\\]/).filter((step) => step && step !== ".");
  return { folder: steps.join("/"), status: STATUS_NAMES.has(status) || reasons.has(status) ? status : "", filter };
}

function go(change) {
  const entries = Object.entries({ ...view, ...change }).filter(([, value]) => value);
  const address = `#${new URLSearchParams(entries)}`.replaceAll("%2F", "/");
  const goesOnTyping = isTyping && "filter" in change;
  if (goesOnTyping) history.replaceState(null, "", address);
  else if (address !== (location.hash || "#")) history.pushState(null, "", address);
  show();
  isTyping = document.activeElement === byId("filter");
  // On a phone the checks are below the tree. Whoever taps a folder may want to go deeper, and so stays there.
  revealResults(Object.keys(change).join() === "folder" && nodes.get(view.folder)?.children.length > 0);
}

// The first match may be scrolled past or, on a phone, far below.
function revealResults(staysAbove = false) {
  const top = byId("results").getBoundingClientRect().top;
  const isPast = top < byId("controls").getBoundingClientRect().bottom - 1;
  if (isPast || (!staysAbove && top > innerHeight * 0.6)) byId("results").scrollIntoView();
}

// What is kept on purpose shows only when it is asked for, by status or by search.
function hasStatus(check) {
  if (view.status) return check.state === view.status || check.reason === view.status;
  return check.state !== "kept" || Boolean(view.filter);
}

// The tree counts what matches in any folder, and the reasons what matches with any status.
function show() {
  const folderBefore = view?.folder;
  view = viewInAddress();
  isTyping = false;
  const words = view.filter.toLowerCase().split(/\s+/).filter(Boolean);
  const found = checks.filter((check) => words.every((word) => searchedText(check).includes(word)));
  const inFolder = found.filter((check) => isInside(check.path, view.folder));
  matching = inFolder.filter(hasStatus);
  countMatching(found.filter(hasStatus));
  if (view.folder !== folderBefore) openDownTo(rowNode(view.folder));
  keepingFocus(() => {
    drawControls();
    drawTree(view);
    drawReasons(inFolder);
    drawResults();
  });
  revealChosenRow();
}

// Where the control that had the focus is gone, as a chip is once it is pressed, the list's heading takes it.
function keepingFocus(draw) {
  const focused = document.activeElement;
  draw();
  if (!focused.isConnected) (byId(focused.id) ?? byId("count")).focus({ preventScroll: true });
}

function drawControls() {
  const names = new Set([...STATUS_NAMES.keys(), ...checks.map((check) => check.reason ?? "").sort(), view.status]);
  byId("status").replaceChildren(...[...names].map((name) => new Option(STATUS_NAMES.get(name) ?? name, name)));
  byId("status").value = view.status;
  if (byId("filter").value !== view.filter) byId("filter").value = view.filter;
  byId("hand-off").hidden = !matching.some(isWork);
  byId("to-checks").textContent = `Show ${count(matching.length, "check")}`;
}

function drawReasons(inFolder) {
  const groups = [...groupBy(inFolder.filter((check) => check.reason), (check) => check.reason)];
  groups.sort((a, b) => reasons.get(a[0]).asked - reasons.get(b[0]).asked || b[1].length - a[1].length);
  const rows = groups.map(([name, group]) => {
    const isChosen = view.status === name;
    const text = element("span", "", element("b", "", name), element("span", "soft", ...withCode(sentence(reasons.get(name).summary))));
    const amount = element("b", `amount ${group[0].state}`, number(group.length));
    const row = button("reason", () => go({ status: isChosen ? "" : name }), text, amount);
    return Object.assign(row, { id: `reason:${name}`, ariaPressed: isChosen });
  });
  byId("reasons").replaceChildren(...(rows.length ? rows : [element("p", "soft", "Nothing, in this view.")]));
}

function drawResults() {
  const files = new Set(matching.map((check) => check.path)).size;
  byId("count").textContent = matching.length ? `${count(matching.length, "check")} in ${count(files, "file")}` : "No checks";
  const chips = Object.entries(view).filter(([, value]) => value).map(([key, value]) => {
    const chip = button("", () => go({ [key]: "" }), ...breakable(key === "filter" ? `“${value}”` : value));
    return Object.assign(chip, { title: `Clear the ${key}` });
  });
  byId("chips").replaceChildren(...chips);
  byId("checks").replaceChildren(...(matching.length ? [] : [emptyMessage(chips.length > 0)]));
  shownCount = 0;
  showMore();
}

function emptyMessage(isNarrowed) {
  let text = view.status || view.filter ? "No check matches." : "Nothing remains to migrate here.";
  if (!nodes.has(view.folder)) text = `This report has no folder or file “${view.folder}” with checks, old or new.`;
  const message = element("div", "empty", element("p", "soft", text));
  if (isNarrowed) message.append(button("", () => go({ folder: "", status: "", filter: "" }), "Show all checks"));
  return message;
}

function showMore(amount = CHECKS_AT_ONCE) {
  const end = Math.min(shownCount + amount, matching.length);
  for (; shownCount < end; shownCount++) {
    const check = matching[shownCount];
    if (check.path !== matching[shownCount - 1]?.path) byId("checks").append(fileHeading(check.path));
    byId("checks").append(checkRow(check));
  }
  byId("more").hidden = shownCount === matching.length;
  byId("more").textContent = `Show more (${number(matching.length - shownCount)} to come)`;
}

function fileHeading(path) {
  const cut = path.lastIndexOf("/") + 1;
  return element("h3", "", element("span", "soft", ...breakable(path.slice(0, cut))), element("b", "", path.slice(cut)));
}

function checkRow(check) {
  const heading = element("p", "", element("span", "soft", `Line ${check.line}`), element("span", "tag", check.reason ?? "rewritable"));
  const sides = element("div", "sides", element("pre", check.after ? "before" : "", check.before));
  if (check.after) sides.append(element("pre", "after", check.after));
  const row = element("div", `check ${check.state}`, heading, sides);
  if (check.reason) {
    const { summary, advice } = reasons.get(check.reason);
    const why = sentence(check.detail ? `${summary} (${check.detail})` : summary);
    row.append(element("div", "advice", element("p", "soft", why), element("p", "", ...withCode(advice))));
  }
  return row;
}

listenToTree((folder) => go({ folder }), () => keepingFocus(() => drawTree(view)));
byId("filter").oninput = () => go({ filter: byId("filter").value });
byId("filter").onblur = () => { isTyping = false; };
byId("status").onchange = () => go({ status: byId("status").value });
byId("hand-off").onclick = () => offerTask(view, matching);
byId("to-checks").onclick = () => byId("results").scrollIntoView();
byId("more").onclick = () => {
  const firstNew = shownCount;
  showMore();
  Object.assign(byId("checks").querySelectorAll(".check")[firstNew], { tabIndex: -1 }).focus({ preventScroll: true });
};
// Paper has no button for more.
addEventListener("beforeprint", () => showMore(Infinity));
matchMedia("print").onchange = (print) => print.matches && showMore(Infinity);
addEventListener("popstate", show);
show();
if (location.hash.length > 1) revealResults();
