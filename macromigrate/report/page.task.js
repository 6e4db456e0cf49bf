// A view as a task in Markdown: what to run, and what to do by hand.
const shellWord = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// The fence is longer than any run of backticks inside, so that a name stays text.
function markdownCode(text) {
  let fence = "`";
  while (text.includes(fence)) fence += "`";
  const space = fence.length > 1 ? " " : "";
  return `${fence}${space}${text.replace(/[\r\n]/g, " ")}${space}${fence}`;
}

// These are the fewest folders and files that hold all the wanted checks, and no other file with a rewrite.
function* coveringPaths(node, wanted) {
  const inside = wanted.filter((check) => isInside(check.path, node.path));
  if (!inside.length) return;
  if (inside.length === node.all.rewritable || !node.children.length) yield node.path;
  else {
    const depth = node.path ? node.path.split("/").length + 1 : 1;
    const groups = groupBy(inside, (check) => check.path.split("/").slice(0, depth).join("/"));
    for (const [path, group] of groups) yield* coveringPaths(nodes.get(path), group);
  }
}

// A command keeps to the paths that the report was made with.
function withinReport(folder) {
  return data.paths.some((path) => isInside(folder, path)) ? [folder] : data.paths.filter((path) => isInside(path, folder));
}

// `apply` takes whole files, so under a filter it may rewrite more checks than match. The task counts those too.
function applyStep(view, wanted) {
  const covering = [...coveringPaths(nodes.get(view.folder), wanted)];
  const paths = covering.flatMap(withinReport);
  const named = new Set(paths);
  const isNamed = (path) => named.has("") || path.split("/").some((_, at, steps) => named.has(steps.slice(0, at + 1).join("/")));
  const rewritten = checks.filter((check) => check.state === "rewritable" && isNamed(check.path));
  const repairsOutside = rewritten.some((check) => check.repairsIn !== null && (check.repairsIn.startsWith("/") || !isNamed(check.repairsIn)));
  const words = ["macromigrate", "apply", ...data.flags, ...(repairsOutside ? ["--repair-outside"] : [])];
  words.push(...paths.map((path) => (path.startsWith("-") ? `./${path}` : path || ".")));
  const extra = rewritten.length - wanted.length;
  const others = extra ? ` It takes whole files, so ${number(extra)} of those are outside this view.` : "";
  const command = markdownCode(words.map(shellWord).join(" "));
  const text = `- [ ] Run ${command} for the ${count(rewritten.length, "rewritable check")}, and review the diff.${others}`;
  return { text, amount: rewritten.length };
}

// Nobody else has this machine's files, so a page that is not served is named by its file's name.
function viewLink() {
  if (location.protocol !== "file:") return `<${location.href}>`;
  return `In the report, this view is ${markdownCode(location.pathname.split("/").at(-1) + location.hash)}.`;
}

function taskText(view, matching) {
  const byReason = groupBy(matching.filter(isWork), (check) => check.reason);
  const step = byReason.has(null) ? applyStep(view, byReason.get(null)) : null;
  byReason.delete(null);
  const amount = (step?.amount ?? 0) + matching.filter((check) => check.state === "manual").length;
  const lines = [`## Migrate ${count(amount, "check")} in ${markdownCode(view.folder || data.title)}`, "", viewLink()];
  lines.push("", `Paths start at the folder ${markdownCode(data.title)}.`);
  if (step) lines.push("", step.text);
  for (const [name, group] of byReason) {
    const { summary, advice } = reasons.get(name);
    lines.push("", `### ${name}`, "", `${sentence(summary)} ${advice}`, "");
    for (const check of group) {
      lines.push(`- [ ] ${markdownCode(`${check.path}:${check.line}`)} ${markdownCode(check.detail || check.macro)}`);
    }
  }
  return `${lines.join("\n")}\n`;
}

function offerTask(view, matching) {
  byId("task").value = taskText(view, matching);
  byId("copy").textContent = "Copy";
  byId("dialog").showModal();
}

byId("copy").onclick = () => {
  byId("task").select();
  // navigator.clipboard is missing on a page that is served over plain HTTP.
  byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
};
