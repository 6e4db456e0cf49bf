// The top of the page, which no filter changes.
const MEANINGS = {
  migrated: "Already in the new form",
  rewritable: "`macromigrate apply` does these",
  manual: "Each has a reason and advice",
  kept: "Left on purpose, so not counted",
};
const MOST_NAMED = 3;

function drawProgress(counts) {
  const all = counts.migrated + remaining(counts);
  if (!all && !counts.kept) {
    byId("progress").append(`No checks were found in ${count(data.filesRead, "file")}.`);
    byId("work").hidden = true;
    return;
  }
  const rest = remaining(counts) ? `${number(remaining(counts))} to go` : "nothing to go";
  byId("progress").append(element("b", "", `${percentDone(counts)} migrated`), `: ${number(counts.migrated)} of ${count(all, "check")}, ${rest}`);
  byId("progress").after(bar(counts));
  for (const state of STATES.filter((each) => each !== "kept" || counts.kept)) {
    const meaning = element("span", "soft", ...withCode(MEANINGS[state]));
    byId("totals").append(element("div", `total ${state}`, element("b", "", number(counts[state])), ` ${state}`, meaning));
  }
}

// Each item is a name and what to say of it.
function drawNotice(id, headline, items, footnote = "") {
  if (!items.length) return;
  const names = items.slice(0, MOST_NAMED).map(([name]) => name).join(", ") + (items.length > MOST_NAMED ? ", …" : "");
  const list = element("ul", "");
  for (const [name, text] of items) list.append(element("li", "", element("code", "", name), text && `: ${text}`));
  const summary = element("summary", "", headline, " ", element("span", "soft", names));
  const notice = element("details", "card", summary, list, element("p", "soft", ...withCode(footnote)));
  byId("notices").append(Object.assign(notice, { id }));
}

function describeUnread([name, uses, header, dialect]) {
  const hint = dialect ? `; --from ${dialect} reads it` : "";
  return [name, `${count(uses, "use")}, defined in ${header}${hint}`];
}

byId("title").textContent = data.title;
document.title = `Migration report: ${data.title}`;
byId("stamp").textContent = [data.date, `${count(data.filesRead, "file")} read`, ...data.passedOver, `macromigrate ${data.version}`].join(" · ");
byId("limit").hidden = !data.limit;
byId("limit").textContent = data.limit && `This report lists only the checks on lines ${data.limit}.`;
drawProgress(root.all);
drawNotice("failures", `Not counted: ${count(data.errors.length, "file")} that could not be read.`, data.errors);
const unreadUses = data.unread.reduce((sum, [, uses]) => sum + uses, 0);
drawNotice(
  "unread",
  `Not counted: ${count(unreadUses, "use")} of the project's own macros, which no selected dialect reads.`,
  data.unread.map(describeUnread),
  `To add one, see macromigrate's \`${data.unreadManual}\`.`,
);
for (const [index, [headline, places]] of Object.entries(data.dependants).entries()) {
  if (root.all.rewritable) drawNotice(`dependants-${index}`, `${headline} (${number(places.length)}):`, places);
}
