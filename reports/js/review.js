// Moving through the findings and deciding them.

const isOpen = (finding) => decisions.stateOf(finding) === "open";

const review = {
  row: undefined,
  finding: undefined,

  /** Shows what the URL says. */
  follow() {
    const filters = FILTER_NAMES.map((name) => address.get(name)).join("\n");
    if (filters !== this.filters) list.show(matchingRows());
    this.filters = filters;
    drawFilters();
    const chosen = rowAt(address.get("at"));
    byId("exchanges").classList.toggle("open", Boolean(chosen));
    this.show(chosen ?? list.rows[0]);
  },

  filter(changes) {
    address.change({ ...changes, at: "" });
    this.follow();
  },

  show(row, finding = row && (this.candidates(row)[0] ?? this.asked(row)[0] ?? row.findings[0])) {
    if (row !== this.row || !row) {
      drawExchange(row);
      document.querySelector('.scope[aria-current="true"]')?.scrollIntoView({ block: "nearest", inline: "center" });
      if (byId("exchanges").classList.contains("open")) scrollTo(0, 0);
    }
    [this.row, this.finding] = [row, finding];
    drawFindings(row, finding);
    list.draw(row);
    drawProgress();
  },

  open(row, finding) {
    const hadFocus = byId("exchange").contains(document.activeElement);
    address.change({ at: placeOf(row) });
    byId("exchanges").classList.add("open");
    this.show(row, finding);
    if (hadFocus)
      (document.querySelector(".finding.active > button") ?? byId("exchange")).focus({ preventScroll: true });
  },

  select(finding) {
    this.open(finding.row, finding);
  },

  /** A row's findings that pass the filters. Their review state is left aside, so that one can step back to them. */
  asked(row) {
    const { review: _, ...filters } = FINDING_FILTERS;
    return row.findings.filter(testFor(filters) ?? (() => true));
  },

  /** Those still to decide. Notes are background, unless the filters ask for them. */
  candidates(row) {
    const notes = address.get("severity") === "note" || address.get("rule") || address.get("term");
    return this.asked(row).filter((finding) => isOpen(finding) && (notes || finding.severity !== "note"));
  },

  stepExchange(by) {
    const row = list.rows[list.rows.indexOf(this.row) + by];
    if (row) this.open(row);
  },

  stepFinding(by) {
    if (!this.row) return;
    const here = this.asked(this.row);
    const next = here[here.indexOf(this.finding) + by];
    const row = next?.row ?? list.rows[list.rows.indexOf(this.row) + by];
    if (row) this.open(row, next ?? this.asked(row).at(by > 0 ? 0 : -1));
  },

  /** On to the next finding that is still to decide, and past the last one back to any that were skipped. */
  advance(place = this.row?.findings.indexOf(this.finding)) {
    if (!this.row) return;
    let next = this.candidates(this.row).find((finding) => this.row.findings.indexOf(finding) > place);
    const start = list.rows.indexOf(this.row);
    for (let step = 1; !next && step <= list.rows.length; step++) {
      const row = list.rows[(start + step) % list.rows.length];
      if (row.findings.length) next = this.candidates(row)[0];
    }
    this.open(next?.row ?? this.row, next ?? this.finding);
    if (next) return;
    const beyond = list.rows.filter((row) => !row.detail && row.flags.some(isOpen)).length;
    const more = beyond ? `, but ${counted(beyond, "exchange")} without texts in this report still need a look` : "";
    toast(`No candidate is left here${more}. Export the decisions to keep them.`);
  },

  decide(decision) {
    if (!this.finding) return;
    if (decision === "open" && decisions.allows(this.finding) && decisions.stateOf(this.finding) === "dismissed") {
      return this.allow();
    }
    // A term that is flagged several times in one answer is one question.
    const state = decisions.stateOf(this.finding);
    const twins = groupOf(this.finding).filter((other) => other.row === this.row && decisions.stateOf(other) === state);
    decisions.decide([...new Set([this.finding, ...twins])], decision);
    if (decision === "open") this.select(this.finding);
    else this.advance();
  },

  /** The finding, and the others of its group that nobody has decided. */
  undecidedLike(finding) {
    return [finding, ...groupOf(finding).filter((other) => other !== finding && isOpen(other))];
  },

  decideGroup(decision) {
    if (this.finding) this.decideMany(this.undecidedLike(this.finding), decision);
  },

  decideRest(decision) {
    if (this.finding) this.decideMany(this.candidates(this.row), decision);
  },

  decideMany(findings, decision) {
    if (!findings.length) return;
    decisions.decide(findings, decision);
    toast(`${counted(findings.length, "finding")} ${decision}. Press u to undo.`);
    this.advance();
  },

  canAllow: (finding) => Boolean(finding?.text) && !finding.broad,

  allow() {
    const { finding } = this;
    if (!this.canAllow(finding)) return;
    const again = decisions.allows(finding);
    decisions.allow(finding, again ? "open" : "allowed");
    toast(`“${finding.text}” is ${again ? "no longer allowed" : "allowed for good"}. Press u to undo.`);
    if (again) this.select(finding);
    else this.advance();
  },

  undo() {
    const finding = decisions.undo();
    if (finding) this.select(finding);
    else toast("Nothing to undo.");
  },

  note(finding, text) {
    decisions.note(finding, text);
    drawProgress();
  },
};

function drawProgress() {
  const candidates = FINDINGS.filter((finding) => finding.severity !== "note");
  const decided = candidates.filter((finding) => !isOpen(finding)).length;
  fill(byId("progress"), candidates.length > 0 && `${number(decided)} of ${number(candidates.length)} decided`);
  const unsaved = decisions.unsaved();
  fill(byId("export"), "Export", unsaved > 0 && badge(number(unsaved), "accent"));
  byId("export").disabled = decisions.lines.size === 0;
  if (!decisions.kept && unsaved) toast("This browser is not keeping your decisions. Export them before you leave.");
}

function toast(message) {
  fill(byId("toast"), message);
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => fill(byId("toast")), 2500 + 50 * message.length);
}
