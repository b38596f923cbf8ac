// The side panel: an overview, a search's results, or one node with its receipts and links.
"use strict";

const MOST_ROWS = 100;
// What a link is called from its start, and from its end.
const TIE_NAMES = {
  conflicts: ["Conflicts with", "Conflicts with"],
  replaces: ["Replaces", "Replaced by"],
  overrides: ["Overrides", "Overridden by"],
  said: [null, "Facts said here"],
  in: [null, "Holds"],
  names: ["Names", "Named by"],
  defined: ["Defined in", "Defines"],
  imports: ["Imports", "Imported by"],
  calls: ["Calls", "Called by"],
  extends: ["Extends", "Extended by"],
};

/** The only way that this page makes elements. Strings become text, and never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const dated = (at) => new Date(at * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const joined = (...words) => words.filter(Boolean).join(" · ");
const muted = (text) => element("p", { className: "muted" }, text);
const section = (name, text) => (text ? [element("h3", {}, name), element("p", {}, text)] : []);

function markOf(look) {
  const mark = element("span", { ariaHidden: "true" }, look.mark);
  mark.style.color = look.colour;
  return mark;
}

function captionOf(node) {
  if (node.type === "project") return node.path;
  const owner = NODES.get(node.owner).text;
  if (isCode(node)) return joined(node.kind ?? "file", node.path, owner);
  if (node.type === "session") return joined(node.agent, owner, dated(node.at));
  return joined(node.kind, node.status !== "current" && node.status, node.pinned && "pinned", owner);
}

function rows(heading, nodes, select) {
  if (!nodes.length) return [];
  const row = (node) => {
    const words = element("span", {}, node.text, element("small", {}, captionOf(node)));
    return element("button", { className: "row", onclick: () => select(node) }, markOf(lookOf(node)), words);
  };
  const more = nodes.length - MOST_ROWS;
  return [
    element("h3", {}, heading),
    ...nodes.slice(0, MOST_ROWS).map(row),
    more > 0 && muted(`And ${more.toLocaleString("en")} more. Search to narrow them down.`),
  ];
}

function overview(filters, select) {
  const of = (sort) => DATA.nodes.filter((node) => sortOf(node) === sort && isShown(node, filters));
  const left = `${counted(DATA.facts_left_out, "fact")} and ${counted(DATA.sessions_left_out, "session")}`;
  return [
    element("h2", {}, `${counted(DATA.facts, "fact")} and ${counted(DATA.sessions, "session")}`),
    muted(`As of ${dated(DATA.made_at)}. Click a node for its receipts. Drag to move, scroll to zoom.`),
    DATA.facts_left_out + DATA.sessions_left_out > 0 &&
      element("p", {}, `${left} did not fit in this file. Export one project to see more of it.`),
    DATA.definitions > 0 &&
      muted(
        `With ${counted(DATA.definitions, "definition")} from the code` +
          (DATA.definitions_left_out ? `, of ${(DATA.definitions + DATA.definitions_left_out).toLocaleString("en")}.` : "."),
      ),
    ...rows("Disputed", of("disputed"), select),
    ...rows("Decisions", of("decision"), select),
    ...rows("Projects", of("project"), select),
  ];
}

function results(found, select) {
  return found.length ? rows(counted(found.length, "result"), found, select) : [muted("Nothing matches.")];
}

function receiptsOf(node, select) {
  const shown = (receipt) => {
    const session = NODES.get(receipt.session);
    return element(
      "blockquote",
      {},
      `“${receipt.quote}”`,
      element("small", {}, joined(receipt.who, dated(receipt.at), receipt.file)),
      session && element("button", { className: "plain", onclick: () => select(session) }, session.text),
    );
  };
  const older = node.said - node.receipts.length;
  return [
    element("h3", {}, counted(node.said, "receipt")),
    ...node.receipts.map(shown),
    older > 0 && muted(`memtui explain ${node.id} shows the ${older} older as well.`),
  ];
}

function details(node, select) {
  const groups = new Map();
  for (const { node: other, type, outgoing } of TIES.get(node.id)) {
    const name = TIE_NAMES[type][outgoing ? 0 : 1];
    if (name) (groups.get(name) ?? groups.set(name, []).get(name)).push(other);
  }
  const trust = node.receipts && `trust ${Math.round(node.trust * 100)}% · ${node.id}`;
  return [
    element("button", { className: "plain", onclick: () => select(null) }, "← Back"),
    element("h2", {}, markOf(lookOf(node)), " ", node.text),
    muted(joined(captionOf(node), trust, node.branch)),
    ...section("Signature", node.signature),
    ...section("Documentation", node.doc),
    ...section("Why", node.why),
    ...section("Instead of", node.alternatives),
    ...section("Goal", node.goal !== node.text && node.goal),
    ...section("Outcome", node.outcome),
    ...(node.receipts ? receiptsOf(node, select) : []),
    ...[...groups].flatMap(([name, nodes]) => rows(name, nodes, select)),
    ...section("Session id", node.name),
  ];
}
