"use strict";
// Lists, filters and opens a report's cases. Users' text only ever becomes text nodes.

const byId = (id) => document.getElementById(id);
const about = JSON.parse(byId("about").textContent);
const pageSize = 50;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter(Boolean));
  return node;
}
const text = (content, className = "") => element("p", "text " + className, content);
const pill = (content, tone = "") => element("span", "pill " + tone, content);
const small = (content) => content && element("small", "", content);
const part = (title, ...children) => (children.flat().some(Boolean) ? [element("h3", "", title), ...children.flat()] : []);
const list = (items, className = "") => items.length && element("ul", "list " + className, items);
const number = (value) => String(Number(value.toPrecision(Math.abs(value) >= 1000 ? 6 : 3)));

// Each chunk has a short row for each case, and their details, which are read only when needed.
const rows = [];
for (const script of document.querySelectorAll("script.rows")) {
  const chunk = { script: script.nextElementSibling, rows: JSON.parse(script.textContent) };
  chunk.rows.forEach((row, place) => rows.push(Object.assign(row, { chunk, place, position: rows.length })));
}

// lines gives two lines of JSON for each case of a chunk: the case as a dataset holds it, and what the run adds.
async function lines({ script }) {
  if (!("gzip" in script.dataset)) return script.textContent.split("\n");
  const binary = atob(script.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).text()).split("\n");
}

async function eachCase(some, visit) {
  for (const [chunk, members] of Map.groupBy(some, (row) => row.chunk)) {
    const all = await lines(chunk);
    for (const row of members) visit(row, all[2 * row.place], all[2 * row.place + 1]);
  }
}

function claimFault(claim) {
  if (claim.support === "unsupported") return ["unsupported", "bad"];
  if (claim.support === "summarised") return ["summarised", about.tolerance ? "unsure" : "bad"];
  if (about.citationsJudged && claim.citations?.some((citation) => !citation.supports)) return ["wrong citation", "unsure"];
}

// A claim's offsets count bytes.
function markedAnswer(answer, claims) {
  const bytes = new TextEncoder().encode(answer);
  const slice = (from, to) => new TextDecoder().decode(bytes.subarray(from, to));
  const pieces = [];
  let at = 0;
  for (const claim of claims) {
    const fault = claimFault(claim);
    if (!fault || claim.start < at) continue;
    const mark = element("mark", fault[1], slice(claim.start, claim.end));
    mark.title = fault[0];
    pieces.push(slice(at, claim.start), mark);
    at = claim.end;
  }
  return text([...pieces, slice(at)]);
}

const finding = (label, tone, subject, reason) => element("li", "", pill(label, tone), element("div", "text", subject, small(reason)));

function claimFinding(claim) {
  const [label, tone] = claimFault(claim) ?? (claim.support === "supported" ? ["supported", "good"] : ["not a fact", ""]);
  const cited = claim.citations?.length ? "Cites " + claim.citations.map((citation) => citation.marker).join(" ") + "." : tone === "bad" && "Uncited.";
  return finding(label, tone, claim.text, [claim.reason, cited].filter(Boolean).join(" "));
}

function reasons(judge) {
  const checks = (title, items = []) =>
    part(title, list(items.map((check) => finding(check.yes ? "yes" : "no", check.yes ? "good" : "bad", check.text, check.reason)), "marked tight"));
  const ratings = Object.entries({ ...judge, ...judge.rubrics }).filter(([, rating]) => typeof rating?.value === "number");
  return [
    part("The judge on each claim", list((judge.claims ?? []).map(claimFinding), "marked")),
    checks("Key facts in the answer", judge.key_facts),
    checks("Key facts in the passages", judge.reference_support),
    checks("Facets covered", judge.facets),
    part("The judge's ratings", list(ratings.map(([name, rating]) => finding(number(rating.value), "", name.replaceAll("_", " "), rating.reason)), "marked tight")),
    part("Raw replies", (judge.replies ?? []).map((reply) =>
      element("details", "", element("summary", "", `${reply.call} call, ${reply.model}`), element("pre", "", reply.text)))),
  ].flat();
}

function passage(ranked, c, judge) {
  const verdict = judge.passages?.[ranked.passage];
  const { title, text: body } = c.contexts?.[ranked.passage] ?? {};
  return element("li", "",
    element("div", "chips", element("b", "", String(ranked.rank)), element("code", "", ranked.id), ranked.doc !== ranked.id && small(ranked.doc),
      ranked.grade !== undefined && pill("grade " + ranked.grade, ranked.relevant ? "good" : ""),
      ranked.score !== undefined && pill("score " + number(ranked.score)),
      !ranked.reached && (c.contexts ?? c.context_ids) && pill("did not reach the model", ranked.relevant ? "bad" : ""),
      verdict && pill(verdict.yes ? "judged relevant" : "judged irrelevant")),
    body && text([title && element("b", "", title + "\n"), body], "passage"), small(verdict?.reason));
}

function details(row, c, { ranking = [], results, missed = [], judge = {}, error }) {
  const calls = (items) => items?.length && element("pre", "", items.map((call) => `${call.name} ${JSON.stringify(call.arguments ?? {})}`).join("\n"));
  const scores = element("div", "chips scores", about.metrics.map(({ name }, column) => {
    const score = row.scores[column];
    return score === "failed" ? pill(name + " failed", "unsure") : score !== null && pill([name + " ", element("b", "", number(score))]);
  }));
  if (row.hidden) return [scores];
  return [error && element("p", "notice unsure text", error), element("div", "sides",
    element("div", "",
      part("Earlier turns", (c.history ?? []).map((turn) => text([element("b", "", turn.role + ": "), turn.content]))),
      part("Question", text(c.query), small([c.kind, c.task, c.feedback && "feedback: " + c.feedback].filter(Boolean).join(" · "))),
      part("Searched as", c.rewritten_query && text(c.rewritten_query)),
      part("Answer", c.answer !== undefined && (c.answer ? markedAnswer(c.answer, judge.claims ?? []) : small("(empty)"))),
      part("Reference answer", c.reference_answer && text(c.reference_answer)),
      part("Tools called", calls(c.tool_calls)), part("Tools expected", calls(c.expected_tools)),
      reasons(judge)),
    element("div", "",
      part("Relevant but not retrieved", missed.length && element("div", "chips", missed.map((id) => pill(id, "bad")))),
      part("Ranked passages", row.shortened && small("Only their openings fit on this page. ragauge report -o jsonl has them whole."), list(ranking.map((ranked) => passage(ranked, c, judge))),
        results > ranking.length && small(`${results - ranking.length} more results, none of them relevant, are not shown.`),
        Object.entries(c.deep_ranks ?? {}).map(([id, rank]) => element("p", "", small(`${id} is at rank ${rank}.`))),
        !ranking.length && (c.retrieved_ids ?? c.contexts) && small("The search found nothing.")),
      part("Reference passages", (c.reference_contexts ?? []).map((quote) => text(quote, "passage"))))), scores];
}

function entry(row) {
  const title = row.hidden ? element("span", "soft", row.hidden === "Blind" ? "Hidden: the set is blind" : "The text has expired") : element("span", "text", row.query);
  const column = Number(byId("order").value);
  const score = typeof row.scores[column] === "number" && `${about.metrics[column].name} ${number(row.scores[column])}`;
  const node = element("details", "case", element("summary", "",
    element("span", "", title, small([row.id, row.category, score].filter(Boolean).join(" · "))),
    element("span", "", row.cause ? pill(row.cause, row.failed ? "unsure" : "bad") : row.unjudged ? pill("not judged", "") : pill("good", "good"))));
  node.addEventListener("toggle", () => eachCase([row], (_, c, added) =>
    node.append(element("div", "", details(row, JSON.parse(c), JSON.parse(added))))), { once: true });
  return node;
}

function chosen() {
  const [kind, value] = byId("show").value.split(/:(.*)/);
  if (kind === "group") return about.groups[value].map((position) => rows[position]);
  const tests = { all: () => true, bad: (row) => row.cause, good: (row) => !row.cause && !row.unjudged, failed: (row) => row.failed, cause: (row) => row.cause === value };
  return rows.filter(tests[kind]);
}

function ordering() {
  const order = byId("order").value;
  if (order === "dataset") return () => 0;
  if (order === "worst") return (a, b) => !b.cause === !a.cause ? b.badness - a.badness : a.cause ? -1 : 1;
  const sign = about.metrics[order].lowerIsBetter ? -1 : 1;
  const key = (row) => (typeof row.scores[order] === "number" ? sign * row.scores[order] : Number.MAX_VALUE);
  return (a, b) => key(a) - key(b);
}

let matches = [];
let searchable;
let updates = 0;

async function update() {
  const turn = ++updates;
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) {
    byId("shown").textContent = "Searching…";
    await (searchable ??= eachCase(rows, (row, line) => {
      const c = JSON.parse(line);
      row.words = [row.id, row.category, c.query, c.answer].join("\n").toLowerCase();
    }));
    if (turn !== updates) return;
  }
  const category = byId("category").value;
  matches = chosen().filter((row) => (!category || row.category === category) && words.every((word) => row.words.includes(word))).sort(ordering());
  byId("list").replaceChildren();
  byId("list").hidden = !matches.length;
  byId("shown").textContent = `${matches.length} of ${rows.length} cases`;
  // A dataset with cut passages would be scored wrongly.
  const shortened = matches.some((row) => row.shortened);
  byId("export").disabled = shortened || matches.every((row) => row.hidden);
  byId("partial").hidden = !shortened;
  showMore();
}

function showMore() {
  const shown = byId("list").childElementCount;
  byId("list").append(...matches.slice(shown, shown + pageSize).map(entry));
  byId("more").hidden = shown + pageSize >= matches.length;
}

async function exportMatches() {
  const parts = [];
  await eachCase(matches.filter((row) => !row.hidden), (_, line) => parts.push(line + "\n"));
  const link = element("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "application/jsonl" }));
  link.download = about.run + "-cases.jsonl";
  link.click();
}

const categories = [...new Set(rows.map((row) => row.category).filter(Boolean))].sort();
for (const name of categories) byId("category").append(new Option(name, name));
byId("category").hidden = !categories.length;
about.metrics.forEach(({ name }, column) => byId("order").append(new Option("Worst " + name, column)));
for (const id of ["search", "show", "category", "order"]) byId(id).addEventListener("input", update);
byId("more").addEventListener("click", showMore);
byId("export").addEventListener("click", exportMatches);
for (const link of document.querySelectorAll("[data-show]")) {
  link.addEventListener("click", () => {
    byId("show").value = link.dataset.show;
    byId("search").value = byId("category").value = "";
    update();
  });
}
update();
