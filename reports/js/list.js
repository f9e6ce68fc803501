// The list of exchanges. It shows a page of them, so its cost does not grow with the audit.

const PAGE = 100;
const riskOf = (row) => (row.risk / 100).toFixed(2);

const list = {
  rows: [], // those that passed the filters when they were set; a decision does not pull a row from under the reader
  page: 0,

  draw(open) {
    const place = this.rows.indexOf(open);
    if (place >= 0) this.page = Math.floor(place / PAGE);
    const first = this.page * PAGE;
    const hadFocus = byId("list").contains(document.activeElement);
    const turn = (by, text) => el("li.more", {}, el("button", { type: "button", click: () => this.turn(by) }, text));
    const after = this.rows.length - first - PAGE;
    fill(
      byId("list"),
      first > 0 && turn(-1, `Previous ${PAGE}`),
      this.rows.slice(first, first + PAGE).map((row) => el("li", {}, rowLink(row, row === open))),
      after > 0 && turn(1, `Next ${Math.min(after, PAGE)}`),
    );
    const current = byId("list").querySelector('[aria-current="true"]');
    scrollWithin(byId("list-pane"), current);
    if (hadFocus) (current ?? byId("list").querySelector(".row"))?.focus({ preventScroll: true });
  },

  turn(by) {
    this.page += by;
    this.draw();
    byId("list-pane").scrollTop = 0;
    scrollTo(0, 0);
  },

  show(rows) {
    [this.rows, this.page] = [rows, 0];
    const count = rows.length < DATA.total ? `${number(rows.length)} of ` : "";
    const detailed = Object.keys(DATA.details).length;
    const partial = detailed < DATA.total && (address.get("q") || address.get("term"));
    fill(
      byId("matches"),
      `${count}${counted(DATA.total, "exchange")}`,
      ROWS.length < DATA.total && `. Only the first ${number(ROWS.length)} are listed`,
      partial && `. Texts were searched in the ${number(detailed)} that have them here`,
    );
    byId("list-pane").scrollTop = 0;
  },
};

function rowLink(row, open) {
  const standing = row.flags.filter((flag) => decisions.stateOf(flag) !== "dismissed");
  const reviewed = row.flags.length > 0 && row.flags.every((flag) => decisions.stateOf(flag) !== "open");
  const checked = row.outcome === "answered" && row.unchecked === null;
  const tone = standing[0]?.severity ?? (checked ? "good" : "neutral");
  const flagged = [
    ...new Set(standing.map((flag) => (flag.text && !flag.broad ? flag.text : flag.rule.split("/")[1]))),
  ];
  const state = isUnchecked(row) ? "unchecked" : row.outcome !== "answered" && row.outcome;
  const gist = flagged.slice(0, 8).join(", ") || row.detail?.answer?.slice(0, 100);
  return el(
    "a.row",
    {
      href: address.with({ at: placeOf(row) }),
      "aria-current": open,
      tabindex: open || row === list.rows[list.page * PAGE] ? 0 : -1,
    },
    el(`span.dot.${tone}`, { role: "img", "aria-label": standing[0]?.severity ?? "no finding" }),
    el("b", { title: labelOf(row) }, labelOf(row)),
    el("span.number", { title: reviewed ? "Reviewed" : "Risk" }, reviewed ? "✓" : row.risk !== null && riskOf(row)),
    el("small", {}, [SEVERAL_RUNS && row.run, state, gist].filter(Boolean).join(" · ") || row.outcome),
  );
}
