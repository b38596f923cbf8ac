// Joins the controls, the views and the panel.
"use strict";

const byId = (id) => document.getElementById(id);
const TYPING_MS = 200;
const NO_WEBGL = "This browser has no WebGL, which the 3D view needs.";

const scene = {
  filters: { hidden: new Set(), project: "" },
  views: {},
  view: null,
  drawn: new Set(),
  found: null,
  lit: null, // everything, or else a set
  selected: null,
  hovered: null,

  isLit(node) {
    return !this.lit || this.lit.has(node);
  },

  select(node) {
    if (node === this.selected) return;
    this.selected = node;
    this.update({ keepCamera: !node });
  },

  hover(node) {
    this.hovered = node;
    this.moved();
  },

  moved() {
    this.labelling ||= requestAnimationFrame(() => {
      this.labelling = 0;
      const stressed = [this.hovered, this.selected].filter(Boolean);
      const lit = [...this.drawn].filter((node) => this.isLit(node));
      lit.sort((a, b) => lookOf(b).rank - lookOf(a).rank);
      const spots = this.view.spots([...new Set([...stressed, ...lit])]);
      drawLabels(byId("labels"), spots, stressed, this.view instanceof DeepView);
    });
  },

  /** What is drawn changes only if it has to, so that nodes stay where the person saw them. */
  update({ refilter = false, keepCamera = false } = {}) {
    const { selected, filters } = this;
    const found = (this.found = search(byId("search").value, filters));
    const around = selected ? [selected, ...neighboursOf(selected)] : null;
    const focus = (around ?? found)?.filter((node) => isShown(node, filters));
    const wanted = (focus ?? []).slice(0, MOST_NEIGHBOURS);
    const needed = selected && !isCode(selected) ? [selected] : wanted; // code brings its callers
    const isMissing = needed.some((node) => !this.drawn.has(node));
    if (refilter || isMissing) this.drawn = chooseNodes(wanted, filters);
    this.lit = focus ? new Set(focus) : null;
    if (selected?.type === "project") this.lit = new Set(DATA.nodes.filter((n) => n.owner === selected.id));
    const framed = [...this.drawn].filter((node) => this.isLit(node));
    const view = this.view;
    view.repaint();
    view.show(this.drawn, () => keepCamera || view.frame(framed, refilter ? 0 : MOVE_MS));
    this.moved();
    this.describe();
  },

  describe() {
    const select = (node) => this.select(node);
    const { selected, found, filters, drawn } = this;
    const parts = selected ? details(selected, select) : found ? results(found, select) : overview(filters, select);
    byId("panel").replaceChildren(...parts.filter(Boolean));
    byId("panel").scrollTop = 0;
    const all = DATA.nodes.filter((node) => node.type !== "project" && isShown(node, filters)).length;
    const shown = [...drawn].filter((node) => node.type !== "project").length;
    const what = DATA.definitions ? "nodes" : "facts and sessions";
    byId("count").textContent =
      shown < all ? `Drawing ${shown} of ${all.toLocaleString("en")} ${what}. Search reaches them all.` : "";
    const empty = DATA.nodes.length ? "The filters hide everything." : "There is no memory here yet.";
    byId("notice").textContent = drawn.size ? "" : empty;
  },

  switchTo(name) {
    try {
      this.views[name] ??= new { "2d": FlatView, "3d": DeepView }[name](byId(`view-${name}`), this);
    } catch {
      byId("notice").textContent = NO_WEBGL;
      return;
    }
    this.view?.graph.pauseAnimation();
    this.view = this.views[name];
    this.view.graph.resumeAnimation();
    for (const other of ["2d", "3d"]) {
      byId(`view-${other}`).hidden = other !== name;
      byId(`show-${other}`).ariaPressed = String(other === name);
    }
    this.resize();
    this.update({ refilter: true });
  },

  resize() {
    const { clientWidth, clientHeight } = document.querySelector("main");
    this.view.graph.width(clientWidth).height(clientHeight);
    this.moved();
  },
};

function fillLegend() {
  const present = new Set(DATA.nodes.map(sortOf));
  for (const [sort, look] of Object.entries(SORTS).filter(([sort]) => present.has(sort))) {
    const onchange = ({ target }) => {
      scene.filters.hidden[target.checked ? "delete" : "add"](sort);
      scene.selected = null;
      scene.update({ refilter: true });
    };
    const box = element("input", { type: "checkbox", checked: true, onchange });
    byId("legend").append(element("label", {}, box, markOf(look), ` ${look.name}`));
  }
  const linked = new Set(DATA.links.map((link) => link[2]));
  for (const [type, { name, colour }] of Object.entries(LINKS)) {
    if (name && linked.has(type)) byId("legend").append(Object.assign(markOf({ mark: name, colour }), { ariaHidden: null }));
  }
}

function fillProjects() {
  const projects = DATA.nodes.filter((node) => node.type === "project" && node.id !== "global");
  byId("project").append(...projects.map((node) => element("option", { value: node.id }, node.text)));
  byId("project").hidden = projects.length < 2;
  byId("project").onchange = ({ target }) => {
    [scene.filters.project, scene.selected] = [target.value, null];
    scene.update({ refilter: true });
  };
}

function listen() {
  const box = byId("search");
  let typing;
  const searchNow = () => {
    clearTimeout(typing);
    scene.selected = null;
    scene.update({ refilter: !box.value });
  };
  box.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(searchNow, TYPING_MS);
  };
  box.onkeydown = ({ key, isComposing }) => {
    if (key !== "Enter" || isComposing) return;
    searchNow();
    if (scene.found?.length) scene.select(scene.found[0]);
  };
  document.onkeydown = (event) => {
    if (event.key === "Escape" && scene.selected) scene.select(null);
    else if (event.key === "/" && event.target !== box) box.focus();
    else return;
    event.preventDefault();
  };
  byId("show-2d").onclick = () => scene.switchTo("2d");
  byId("show-3d").onclick = () => scene.switchTo("3d");
  byId("fit").onclick = () => scene.view.frame([...scene.drawn]);
  new ResizeObserver(() => scene.resize()).observe(document.querySelector("main"));
}

document.title = `memtui · ${DATA.title}`;
byId("title").textContent = DATA.title;
fillLegend();
fillProjects();
scene.switchTo("2d");
listen();
