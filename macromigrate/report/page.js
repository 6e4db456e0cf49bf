"use strict";
const PAGE = 100;
const STATES = ["migrated", "rewritable", "left"];
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const number = (value) => value.toLocaleString("en");
const folderOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || ".";

// Strings become text nodes, so nothing from the source is ever read as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const checks = data.checks.map(([file, line, macro, reason, detail, before, after]) => {
  const path = data.files[file][0];
  const text = `${path}:${line} ${macro} ${reason || ""} ${before} ${after}`.toLowerCase();
  return { path, folder: folderOf(path), line, macro, reason, detail, before, after, text, state: reason ? "left" : "rewritable" };
});

const totals = { migrated: 0, rewritable: 0, left: 0 };
const folders = new Map();
const reasons = new Map();
function tally(folder, state, amount) {
  if (!folders.has(folder)) folders.set(folder, { migrated: 0, rewritable: 0, left: 0, all: 0 });
  folders.get(folder)[state] += amount;
  folders.get(folder).all += amount;
  totals[state] += amount;
}
for (const [path, migrated] of data.files) tally(folderOf(path), "migrated", migrated);
for (const check of checks) {
  tally(check.folder, check.state, 1);
  if (check.reason) reasons.set(check.reason, (reasons.get(check.reason) || 0) + 1);
}

let chosenFolder = null;
let matching = [];

function checkRow(check) {
  const why = check.reason ? ` ${data.reasons[check.reason][0]}${check.detail ? ` (${check.detail})` : ""}` : "";
  const sides = element("div", "sides", element("pre", check.after ? "before" : "", check.before));
  if (check.after) sides.append(element("pre", "after", check.after));
  const tag = element("span", `tag ${check.state}`, check.reason || "rewritable");
  return element("div", "check", element("b", "", `${check.path}:${check.line}`), " ", tag, element("span", "soft", why), sides);
}

function showMore() {
  const shown = byId("checks").childElementCount;
  byId("checks").append(...matching.slice(shown, shown + PAGE).map(checkRow));
  byId("more").hidden = shown + PAGE >= matching.length;
}

function refilter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const status = byId("status").value;
  matching = checks.filter((check) =>
    (!status || check.state === status || check.reason === status) &&
    (chosenFolder === null || check.folder === chosenFolder) &&
    words.every((word) => check.text.includes(word)));
  byId("folder").hidden = chosenFolder === null;
  byId("folder").textContent = `${chosenFolder} \u00d7`;
  byId("count").textContent = `${number(matching.length)} of ${number(checks.length)}`;
  byId("checks").replaceChildren();
  showMore();
}

function choose(folder, status) {
  chosenFolder = folder;
  byId("status").value = status;
  refilter();
}

function drawOverview() {
  document.title = byId("title").textContent = `Migration report: ${data.title}`;
  const all = totals.migrated + totals.rewritable + totals.left || 1;
  for (const state of STATES) {
    const share = `${state}, ${Math.round((100 * totals[state]) / all)}%`;
    byId("totals").append(element("div", `total ${state}`, element("b", "", number(totals[state])), share));
  }
  const sorted = [...folders].sort((a, b) => b[1].all - a[1].all);
  for (const [name, counts] of sorted) {
    const bar = element("span", "bar");
    for (const state of STATES.filter((each) => counts[each])) {
      bar.appendChild(element("span", state)).style.width = `${(100 * counts[state]) / sorted[0][1].all}%`;
    }
    const figures = element("span", "numbers", STATES.map((state) => counts[state]).join(" / "));
    const row = byId("folders").appendChild(element("button", "folder", element("span", "name", name), bar, figures));
    row.title = `${name}: ${STATES.map((state) => `${counts[state]} ${state}`).join(", ")}`;
    row.onclick = () => choose(name, "");
  }
}

function drawReasons() {
  byId("status").append(new Option("All checks", ""), new Option("Rewritable", "rewritable"), new Option("Left", "left"));
  for (const [name, amount] of [...reasons].sort((a, b) => b[1] - a[1])) {
    const [summary, advice] = data.reasons[name];
    const heading = element("span", "tag left", `${number(amount)} ${name}`);
    const row = byId("reasons").appendChild(element("button", "reason", heading, ` ${summary}.`, element("div", "soft", advice)));
    row.onclick = () => choose(null, name);
    byId("status").append(new Option(`Left: ${name}`, name));
  }
  if (!reasons.size) byId("reasons").append("Nothing is left.");
  byId("failures").hidden = !data.errors.length;
  for (const [path, message] of data.errors) byId("failures").append(element("div", "", element("b", "", path), ` ${message}`));
}

drawOverview();
drawReasons();
byId("filter").oninput = byId("status").onchange = refilter;
byId("folder").onclick = () => choose(null, byId("status").value);
byId("more").onclick = showMore;
refilter();
