// Starts the audit report, and connects its controls.

function showView() {
  // The tab leads back to where the reader left off.
  if (address.get("view") === "exchanges") byId("tab-exchanges").href = address.with({});
  address.read();
  const view = address.get("view") === "exchanges" ? "exchanges" : "summary";
  const changed = byId(view).hidden;
  if (changed) review.filters = null;
  for (const name of ["summary", "exchanges"]) {
    byId(name).hidden = name !== view;
    byId(`tab-${name}`).setAttribute("aria-current", name === view);
  }
  if (changed) scrollTo(0, 0);
  if (view === "exchanges") review.follow();
  else showRun(address.get("run"));
}

/** The summary's sections about one run show this one, or else the last. */
function showRun(name) {
  const index = DATA.runs.includes(name) ? DATA.runs.indexOf(name) : DATA.runs.length - 1;
  for (const picker of document.querySelectorAll(".run-picker")) picker.selectedIndex = index;
  for (const part of document.querySelectorAll("[data-run]")) part.hidden = Number(part.dataset.run) !== index;
}

function exportDecisions() {
  const name = `decisions-${DATA.runs[0].replace(/[^\p{L}\p{N}._-]+/gu, "-")}.jsonl`;
  const href = URL.createObjectURL(new Blob([decisions.export()], { type: "application/jsonl" }));
  el("a", { href, download: name }).click();
  drawProgress();
  toast(`Saved ${counted(decisions.lines.size, "decision")}. Next: retrolint review --import ${name}`);
}

async function importDecisions({ target }) {
  const [file] = target.files;
  if (!file) return;
  try {
    const { total, known } = decisions.import(await file.text());
    const others =
      total > known ? ` The other ${number(total - known)} are about findings that are not in this report.` : "";
    toast(`Imported ${counted(known, "decision")}.${others}`);
  } catch (error) {
    toast(`Nothing was imported from ${file.name}: ${error.message}.`);
  }
  target.value = "";
  review.filters = null;
  review.follow();
}

for (const picker of document.querySelectorAll(".run-picker")) {
  picker.addEventListener("change", () => {
    address.change({ run: DATA.runs[picker.selectedIndex] });
    showRun(address.get("run"));
  });
}
byId("search").addEventListener("input", ({ target }) => review.filter({ q: target.value }));
byId("export").addEventListener("click", exportDecisions);
byId("import").addEventListener("click", () => byId("import-file").click());
byId("import-file").addEventListener("change", importDecisions);
byId("help").addEventListener("click", () => byId("shortcuts").showModal());
addEventListener("hashchange", showView);
addEventListener("beforeunload", (event) => !decisions.kept && decisions.unsaved() && event.preventDefault());
addEventListener("storage", () => {
  if (decisions.kept) decisions.load(); // another tab has decided something
  if (!byId("exchanges").hidden) review.show(review.row, review.finding);
});

decisions.load();
showView();
