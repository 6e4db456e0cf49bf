"use strict";
// The data, and the small helpers that the other scripts share.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const reasons = new Map(Object.entries(data.reasons));
const STATES = ["migrated", "rewritable", "manual", "kept"];

const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const isInside = (path, folder) => !folder || path === folder || path.startsWith(`${folder}/`);

// Strings become text nodes, so nothing from the source is ever read as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { onclick });
}

// Advice marks code as `this`.
const withCode = (text) => text.split("`").map((piece, index) => (index % 2 ? element("code", "", piece) : piece));
// A long path wraps after a slash or an underscore, or before a dot.
const breakable = (path) => path.split(/(?<=[/_])|(?=\.)/).flatMap((piece) => [piece, element("wbr", "")]);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const checks = data.checks.map(([file, line, macro, reason, detail, before, after]) => {
  let state = "rewritable";
  if (reason) state = reasons.get(reason).asked ? "kept" : "manual";
  const [path, , repairsIn] = data.files[file];
  return { path, repairsIn, line, macro, reason, detail, before, after, state };
});

// The rewrite is not searched, since all rewrites share most of their words.
function searchedText(check) {
  const { summary = "", advice = "" } = reasons.get(check.reason) ?? {};
  const { path, line, macro, reason, detail, before } = check;
  check.text ??= [`${path}:${line}`, macro, reason, summary, detail, advice, before].join(" ").toLowerCase();
  return check.text;
}

const isWork = (check) => check.state !== "kept";

// Counts are by state. What is kept on purpose is neither done nor still to do.
const noCounts = () => Object.fromEntries(STATES.map((state) => [state, 0]));
const remaining = (counts) => counts.rewritable + counts.manual;

// It is rounded down, so that 100% means finished. Likewise 0% means not begun.
function percentDone(counts) {
  if (!remaining(counts)) return "100%";
  const percent = Math.floor((100 * counts.migrated) / (counts.migrated + remaining(counts)));
  return counts.migrated && !percent ? "<1%" : `${percent}%`;
}

function bar(counts) {
  const whole = element("span", "bar");
  for (const state of STATES.filter((each) => each !== "kept" && counts[each])) {
    whole.appendChild(element("span", state)).style.flexGrow = counts[state];
  }
  return whole;
}
