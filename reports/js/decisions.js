// Decisions made in the page. They are kept in the browser, and saved in the format of `retrolint review`.

const FORMAT = 1;
const PRECEDENCE = ["dismissed", "allowed", "open", "confirmed"]; // of lines with the same time
const NOT_A_DECISION = /^\s*(#|$|<{7}|\|{7}|={7}|>{7})/;

const decisions = {
  lines: new Map(), // by finding key, or by rule and term
  history: [], // for undo: each step's findings, and the lines that it replaced
  kept: true, // whether the browser has stored them all

  load() {
    this.lines.clear();
    for (const name of [...BY_KEY.keys(), ...BY_TERM.keys()]) {
      const line = storage.read(slotOf(name));
      // If the report came with another review than the one that this decision changed, the team's file is newer.
      if (line && (line.term !== undefined || line.was === BY_KEY.get(name)[0].review)) this.lines.set(name, line);
    }
  },

  /** "confirmed", "dismissed" or "open". */
  stateOf(finding) {
    const state = this.lines.get(finding.key)?.decision ?? finding.review ?? "open";
    return state !== "confirmed" && this.allows(finding) ? "dismissed" : state;
  },

  allows(finding) {
    return Boolean(finding.text) && this.lines.get(termKey(finding.rule, finding.text))?.decision === "allowed";
  },

  noteOf(finding) {
    return this.lines.get(finding.key)?.note ?? finding.note ?? "";
  },

  lineFor(finding, decision, note = this.noteOf(finding) || undefined) {
    const text = finding.text && Array.from(finding.text).slice(0, 80).join("");
    return { decision, key: finding.key, rule: finding.rule, text, id: finding.row.id, note };
  },

  decide(findings, decision) {
    this.step(
      findings[0],
      findings.map((finding) => this.lineFor(finding, decision)),
    );
  },

  note(finding, text) {
    this.record([this.lineFor(finding, this.lines.get(finding.key)?.decision ?? finding.review ?? "open", text)]);
  },

  allow(finding, decision) {
    this.step(finding, [{ decision, term: finding.text, rule: finding.rule }]);
  },

  step(finding, lines) {
    const before = lines.map((line) => this.lines.get(nameOf(line)) ?? untouched(line));
    this.history.push({ finding, before });
    this.record(lines);
  },

  /** Returns the finding at which the step was made. The earlier state is recorded anew, to win over any export. */
  undo() {
    const step = this.history.pop();
    if (step) this.record(step.before);
    return step?.finding;
  },

  record(lines) {
    for (const line of lines) {
      const after = (Date.parse(this.lines.get(nameOf(line))?.time) || 0) + 1;
      this.keep({ v: FORMAT, ...line, time: new Date(Math.max(Date.now(), after)).toISOString(), saved: false });
    }
  },

  keep(line) {
    line.was = BY_KEY.get(line.key)?.[0].review;
    this.lines.set(nameOf(line), line);
    this.kept = storage.write(slotOf(nameOf(line)), line) && this.kept;
  },

  unsaved() {
    return [...this.lines.values()].filter((line) => !line.saved).length;
  },

  export() {
    const lines = [...this.lines.values()];
    for (const line of lines) this.keep({ ...line, saved: true });
    return lines.map(({ was, saved, ...line }) => `${JSON.stringify(line)}\n`).join("");
  },

  /** Takes in nothing unless the whole file can be read. Returns how many lines it has, and how many apply here. */
  import(text) {
    const lines = text
      .split("\n")
      .flatMap((line, index) => (NOT_A_DECISION.test(line) ? [] : readLine(line, index + 1)));
    const known = lines.filter((line) => (line.key ? BY_KEY : BY_TERM).has(nameOf(line)));
    for (const line of known) {
      const current = this.lines.get(nameOf(line));
      if (!current || isLater(line, current)) this.keep({ ...line, saved: true });
    }
    return { total: lines.length, known: known.length };
  },
};

// A key means one finding in any report. A term may mean something else in another project, so it stays with this file.
const slotOf = (name) => (BY_KEY.has(name) ? `decision ${name}` : `term ${location.pathname} ${name}`);
const nameOf = (line) => line.key ?? termKey(line.rule, line.term);

/** The line that says what the report itself came with. */
function untouched(line) {
  const finding = BY_KEY.get(line.key)?.[0];
  return { ...line, decision: finding?.review ?? "open", note: finding?.note };
}

function isLater(line, other) {
  const gap = (Date.parse(line.time) || 0) - (Date.parse(other.time) || 0);
  return (gap || PRECEDENCE.indexOf(line.decision) - PRECEDENCE.indexOf(other.decision)) > 0;
}

function readLine(source, place) {
  let line;
  try {
    line = JSON.parse(source);
  } catch {
    throw new Error(`line ${place} is not JSON`);
  }
  if (line?.v > FORMAT) throw new Error("it is from a newer retrolint");
  const [key, term, rule, text, id, note, time] = ["key", "term", "rule", "text", "id", "note", "time"].map((name) =>
    typeof line?.[name] === "string" ? line[name] : undefined,
  );
  const choices = key ? ["confirmed", "dismissed", "open"] : term && rule ? ["allowed", "open"] : [];
  if (!choices.includes(line?.decision)) throw new Error(`line ${place} is not a decision`);
  return { v: FORMAT, decision: line.decision, ...(key ? { key } : { term }), rule, text, id, note, time };
}
