// A view as a task in Markdown: what to run, and what to do by hand.
const shellWord = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// The fence is longer than any run of backticks inside, so that a name stays text.
function markdownCode(text) {
  let fence = "`";
  while (text.includes(fence)) fence += "`";
  const space = fence.length > 1 ? " " : "";
  return `${fence}${space}${text.replace(/[\r\n]/g, " ")}${space}${fence}`;
}

// The command keeps to the paths and flags that the report was made with.
function applyCommand(folder) {
  const paths = data.paths.some((path) => isInside(folder, path)) ? [folder] : data.paths.filter((path) => isInside(path, folder));
  const words = paths.map((path) => (path.startsWith("-") ? `./${path}` : path || "."));
  return ["macromigrate", "apply", ...data.flags, ...words].map(shellWord).join(" ");
}

function taskText(view, matching) {
  const place = markdownCode(view.folder || data.title);
  const lines = [`## Migrate ${count(matching.length, "check")} in ${place}`, "", `<${location.href}>`];
  const byReason = groupBy(matching, (check) => check.reason);
  if (byReason.has(null)) {
    const all = count(nodes.get(view.folder).all.rewritable, "rewritable check");
    lines.push("", `- [ ] Run ${markdownCode(applyCommand(view.folder))} for the ${all}, and review the diff.`);
    byReason.delete(null);
  }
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
