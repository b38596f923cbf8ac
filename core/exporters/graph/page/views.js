// The 2D and the 3D view, behind one interface. Each lays out its own copies of the nodes.
"use strict";

const LINKS = {
  in: { colour: "#3a4459", width: 1, length: 70 },
  said: { colour: "#55648a", width: 1, length: 34 },
  conflicts: { colour: "#ff6b7a", width: 2.5, length: 40, dashes: [4, 2], name: "┅ conflicts with" },
  replaces: { colour: "#f2c14e", width: 2, length: 40, arrow: 7, name: "→ replaces" },
  overrides: { colour: "#c39bff", width: 2, length: 60, arrow: 7, dashes: [2, 2], name: "⇢ overrides" },
  defined: { colour: "#6b5340", width: 1, length: 24 },
  imports: { colour: "#4a3d35", width: 1, length: 110, dashes: [2, 2] },
  calls: { colour: "#34707c", width: 1, length: 70, arrow: 4, name: "→ calls" },
  extends: { colour: "#56c7d9", width: 1.5, length: 50, arrow: 6, dashes: [4, 2], name: "⇢ extends" },
  names: { colour: "#5fd0a5", width: 1.5, length: 50, dashes: [1, 2], name: "┈ names" },
};
const FADED = "#2a3040";
const LAYOUT_STEPS = 160;
const MOVE_MS = matchMedia("(prefers-reduced-motion)").matches ? 0 : 400;
const CORNERS = { project: [6, 0], decision: [4, 0], disputed: [3, 0], session: [4, 0.5], file: [3, 0.75], symbol: [5, 0] };

class View {
  /** `scene` says what is lit and selected, and hears of clicks, hovers and movement. */
  constructor(graph, scene) {
    Object.assign(this, { graph, scene, dots: new Map() });
    graph
      .backgroundColor("#12151c")
      .nodeLabel(() => "") // the libraries' tooltips take HTML
      .linkLabel(() => "")
      .nodeRelSize(1)
      .linkDirectionalArrowLength((link) => LINKS[link.type].arrow ?? 0)
      .linkDirectionalArrowRelPos(0.7)
      .warmupTicks(LAYOUT_STEPS)
      .cooldownTicks(30)
      .d3AlphaDecay(0.035)
      .onNodeClick((dot) => scene.select(dot.node))
      .onNodeHover((dot) => scene.hover(dot?.node))
      .onBackgroundClick(() => scene.select(null))
      .onEngineTick(() => {
        this.afterLayout?.();
        this.afterLayout = null;
        scene.moved();
      });
    graph.d3Force("link").distance((link) => LINKS[link.type].length);
    graph.d3Force("charge").strength(-90);
    // Nothing else holds unlinked projects together.
    graph.d3Force("gravity", (alpha) => {
      for (const dot of this.dots.values()) {
        dot.vx -= dot.x * 0.035 * alpha;
        dot.vy -= dot.y * 0.06 * alpha;
        if (dot.z) dot.vz -= dot.z * 0.06 * alpha;
      }
    });
  }

  /** Lays the nodes out, unless they are those on show, and then calls `then`. */
  show(nodes, then) {
    if (nodes.size === this.dots.size && [...nodes].every((node) => this.dots.has(node))) {
      if (this.afterLayout) this.afterLayout = then;
      else then();
      return;
    }
    this.dots = new Map([...nodes].map((node) => [node, { id: node.id, node }]));
    this.graph.graphData({ nodes: [...this.dots.values()], links: chooseLinks(nodes) });
    this.afterLayout = then;
  }

  colourOf(node) {
    return this.scene.isLit(node) ? lookOf(node).colour : FADED;
  }

  repaint() {
    const isLit = (end) => this.scene.isLit(end.node ?? NODES.get(end));
    this.graph
      .nodeColor((dot) => this.colourOf(dot.node))
      .linkColor((link) => (isLit(link.source) && isLit(link.target) ? LINKS[link.type].colour : "#1f2430"));
  }

  placed(nodes) {
    return nodes.map((node) => this.dots.get(node)).filter((dot) => dot?.x !== undefined);
  }

  /** The middle of these nodes, and how far they reach along each axis. */
  extent(nodes) {
    const dots = this.placed(nodes);
    const spans = ["x", "y", "z"].map((axis) => {
      const values = dots.map((dot) => dot[axis] ?? 0);
      return [Math.min(...values), Math.max(...values)];
    });
    return dots.length && { middle: spans.map(([a, b]) => (a + b) / 2), reach: spans.map(([a, b]) => b - a) };
  }
}

class FlatView extends View {
  constructor(element, scene) {
    super(new ForceGraph(element), scene);
    this.graph
      .nodeVal((dot) => (lookOf(dot.node).size + 2) ** 2)
      .nodeCanvasObject((dot, pen) => this.drawDot(dot, pen))
      .linkWidth((link) => LINKS[link.type].width)
      .linkLineDash((link) => LINKS[link.type].dashes)
      .onRenderFramePost(() => scene.moved());
  }

  drawDot({ node, x, y }, pen) {
    const [sort, { size }] = [sortOf(node), lookOf(node)];
    pen.fillStyle = pen.strokeStyle = this.colourOf(node);
    pen.lineWidth = 1.5;
    pen.beginPath();
    if (sort in CORNERS) {
      const [corners, turn] = CORNERS[sort];
      for (let corner = 0; corner < corners; corner++) {
        const angle = ((corner + turn) / corners) * 2 * Math.PI;
        pen.lineTo(x + 1.25 * size * Math.sin(angle), y - 1.25 * size * Math.cos(angle));
      }
    } else if (sort === "superseded") {
      for (const slant of [size, -size]) {
        pen.moveTo(x - size, y - slant);
        pen.lineTo(x + size, y + slant);
      }
    } else pen.arc(x, y, size, 0, 2 * Math.PI);
    if (sort === "proposed" || sort === "superseded") pen.stroke();
    else pen.fill();
    if (node !== this.scene.selected) return;
    pen.beginPath();
    pen.arc(x, y, size * 1.25 + 2.5, 0, 2 * Math.PI);
    Object.assign(pen, { strokeStyle: "#ffffff", lineWidth: 0.8 }).stroke();
  }

  spots(nodes) {
    return this.placed(nodes).map(({ node, x, y }) => ({
      node,
      radius: (lookOf(node).size + 3 * (node === this.scene.selected)) * 1.25 * this.graph.zoom(),
      ...this.graph.graph2ScreenCoords(x, y),
    }));
  }

  frame(nodes, ms = MOVE_MS) {
    const { middle, reach } = this.extent(nodes);
    if (!middle) return;
    const fits = [(this.graph.width() * 0.8) / reach[0], (this.graph.height() * 0.88) / reach[1]];
    this.graph.centerAt(middle[0], middle[1], ms).zoom(Math.min(2.5, ...fits), ms);
  }
}

class DeepView extends View {
  constructor(element, scene) {
    super(new ForceGraph3D(element, { controlType: "orbit" }), scene);
    this.graph
      .showNavInfo(false)
      .nodeVal((dot) => (1.2 * lookOf(dot.node).size) ** 3)
      .nodeOpacity(1)
      .nodeResolution(12)
      .linkOpacity(0.9)
      .linkWidth((link) => (LINKS[link.type].name ? 1.2 : 0)); // 0 is a cheap hairline
    this.graph.controls().addEventListener("change", () => scene.moved());
  }

  /** The height in the scene that fills the screen, for each unit of distance. */
  get spread() {
    return 2 * Math.tan((this.graph.camera().fov * Math.PI) / 360);
  }

  spots(nodes) {
    const camera = this.graph.camera();
    camera.updateMatrixWorld();
    return this.placed(nodes).flatMap(({ node, x, y, z }) => {
      const depth = -camera.position.clone().set(x, y, z).applyMatrix4(camera.matrixWorldInverse).z;
      const radius = (1.2 * lookOf(node).size * this.graph.height()) / (this.spread * depth);
      return depth > 0 ? [{ node, radius, ...this.graph.graph2ScreenCoords(x, y, z) }] : [];
    });
  }

  frame(nodes, ms = MOVE_MS) {
    const { middle } = this.extent(nodes);
    if (!middle) return;
    const [x, y, z] = middle;
    const { aspect } = this.graph.camera();
    const needs = this.placed(nodes).map((dot) => {
      const aside = Math.max(Math.abs(dot.y - y), Math.abs(dot.x - x) / aspect, 70);
      return dot.z + (2.25 * aside) / this.spread;
    });
    // A little off its axis, where the library would move the camera by itself.
    this.graph.cameraPosition({ x: x + 1, y, z: Math.max(...needs) }, { x, y, z }, ms);
  }
}
