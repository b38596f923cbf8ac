// The exported memory: what is in it, what a search finds, and which part is drawn.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);
const NODES = new Map(DATA.nodes.map((node) => [node.id, node]));
const TIES = new Map(DATA.nodes.map((node) => [node.id, []]));
for (const [from, to, type] of DATA.links) {
  TIES.get(from).push({ node: NODES.get(to), type, outgoing: true });
  TIES.get(to).push({ node: NODES.get(from), type, outgoing: false });
}
const MOST_NEIGHBOURS = 60;
const MOST_CODE_LINKS = 4; // drawn from one node; the panel lists them all

// Each sort has a mark as well as a colour. Those of higher rank get their labels first.
const SORTS = {
  project: { name: "Projects", mark: "⬢", colour: "#e6eaf2", size: 9, rank: 5 },
  fact: { name: "Facts", mark: "●", colour: "#5fd0a5", size: 4, rank: 2 },
  decision: { name: "Decisions", mark: "◆", colour: "#f2c14e", size: 5, rank: 3 },
  disputed: { name: "Disputed", mark: "▲", colour: "#ff6b7a", size: 5, rank: 4 },
  proposed: { name: "In the inbox", mark: "○", colour: "#c39bff", size: 3.5, rank: 1 },
  superseded: { name: "Replaced", mark: "×", colour: "#8b94a6", size: 3.5, rank: 1 },
  session: { name: "Sessions", mark: "■", colour: "#5f9bff", size: 3.5, rank: 0 },
  file: { name: "Files", mark: "▶", colour: "#e8955c", size: 4, rank: 0 },
  symbol: { name: "Definitions", mark: "⬟", colour: "#56c7d9", size: 3, rank: 0 },
};
const isCode = (node) => node.type === "file" || node.type === "symbol";
const CODE_SHARE = 0.2; // of the room, when memory could fill it all
const MOST_CODE = 150; // drawn unasked: calls tie it into a knot long before the room is full
const sortOf = (node) => (node.status in SORTS ? node.status : node.type);
const lookOf = (node) => SORTS[sortOf(node)];

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function findable(node) {
  const said = (node.receipts ?? []).map((receipt) => receipt.quote);
  const { text, kind, status, why, alternatives, goal, outcome, agent, branch, name } = node;
  const fields = [text, kind, status, why, alternatives, goal, outcome, agent, branch, name];
  if (isCode(node)) fields.push(node.path, node.signature, node.doc);
  return (node.findable ??= folded([...fields, ...said].join(" ")));
}

function isShown(node, { hidden, project }) {
  return !hidden.has(sortOf(node)) && (!project || [project, "global"].includes(node.owner));
}

/** Nodes that hold every word, those with them in their own text first. Null for no query. */
function search(query, filters) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  if (!words.length) return null;
  const holdsAll = (text) => words.every((word) => text.includes(word));
  const found = DATA.nodes.filter(
    (node) => isShown(node, filters) && (node.id === words[0] || holdsAll(findable(node))),
  );
  const direct = new Set(found.filter((node) => holdsAll(folded(node.text))));
  return [...new Set([...direct, ...found])];
}

const neighboursOf = (node) => TIES.get(node.id).map((tie) => tie.node);

/** At most `most_drawn` nodes: the wanted ones, then conflicts, then the order of the export. */
function chooseNodes(wanted, filters) {
  const chosen = new Set();
  const add = (node) => {
    if (chosen.size < DATA.most_drawn && isShown(node, filters)) chosen.add(node);
  };
  const disputed = DATA.nodes.filter((node) => node.status === "disputed");
  const memory = DATA.nodes.filter((node) => node.type !== "project" && !isCode(node));
  const code = DATA.nodes.filter((node) => isCode(node) && isShown(node, filters)).slice(0, MOST_CODE);
  const share = (DATA.most_drawn * CODE_SHARE) / 2; // a definition brings its file
  const rest = [...code.slice(0, share), ...memory, ...code.slice(share)];
  // Conflicts get a share of the room, so that a store full of them still shows its other facts.
  for (const node of [...wanted, ...disputed.slice(0, DATA.most_drawn / 20), ...rest]) {
    if (chosen.size >= DATA.most_drawn) break;
    if (!isShown(node, filters)) continue;
    [node, NODES.get(node.owner)].forEach(add);
    const ties = TIES.get(node.id);
    if (node.type === "symbol") add(ties.find((tie) => tie.type === "defined").node);
    if (!node.receipts) continue;
    const source = ties.find((tie) => tie.type === "said");
    const rivals = ties.filter((tie) => !["said", "in"].includes(tie.type)).slice(0, 3);
    [...(source ? [source] : []), ...rivals].forEach((tie) => add(tie.node));
  }
  return chosen;
}

/** A fact hangs from its project only when no drawn session of that project leads there. */
function chooseLinks(chosen) {
  const leadsHome = (node) =>
    TIES.get(node.id).some(
      (tie) => tie.outgoing && tie.type === "said" && chosen.has(tie.node) && tie.node.owner === node.owner,
    );
  return [...chosen].flatMap((node) =>
    TIES.get(node.id)
      .filter((tie) => tie.outgoing && chosen.has(tie.node))
      .filter((tie) => tie.type !== "in" || !leadsHome(node))
      .slice(0, isCode(node) ? MOST_CODE_LINKS : 20)
      .map((tie) => ({ source: node.id, target: tie.node.id, type: tie.type })),
  );
}
