// Writes as many labels as fit without overlapping, over either view. A canvas reads no markup.
"use strict";

const LABEL = { characters: 38, height: 17, most: 70 };

function labelOf(node, whole) {
  const letters = [...node.text];
  const room = whole ? 3 * LABEL.characters : LABEL.characters;
  return letters.length > room ? `${letters.slice(0, room - 1).join("").trimEnd()}…` : node.text;
}

/** `spots` have a node, its place on the screen and its radius there, the most wanted first. */
function drawLabels(canvas, spots, stressed, withMarks) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { textBaseline: "middle", lineJoin: "round", lineWidth: 4 });
  pen.strokeStyle = "#12151c";
  const visible = spots.filter(({ x, y }) => x > 0 && x < width && y > 0 && y < height);
  const dots = visible.map(({ x, y, radius: r }) => [x - r, y - r, x + r, y + r]);
  const taken = [];
  const overlap = (a) => (b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
  for (const { node, x, y, radius } of visible) {
    if (taken.length >= LABEL.most) break;
    const isStressed = stressed.includes(node);
    const isMajor = isStressed || node.type === "project";
    const text = (withMarks ? `${lookOf(node).mark} ` : "") + labelOf(node, isStressed);
    pen.font = `${isMajor ? "bold 13px" : "12px"} system-ui, sans-serif`;
    const length = pen.measureText(text).width;
    const [gap, half] = [radius + 4, LABEL.height / 2];
    const centred = Math.max(2, Math.min(x - length / 2, width - length - 2));
    const places = [[x + gap, y], [x - gap - length, y], [centred, y + gap + half], [centred, y - gap - half]];
    const boxes = places
      .map(([left, middle]) => [left, middle - half, left + length, middle + half])
      .filter((box) => box[0] > 0 && box[2] < width && box[1] > 0 && box[3] < height)
      .filter((box) => !taken.some(overlap(box)));
    const box = boxes.find((box) => !dots.some(overlap(box))) ?? (isMajor && boxes[0]);
    if (!box) continue;
    taken.push(box);
    pen.fillStyle = isMajor ? "#ffffff" : node.type === "session" ? "#93a9d1" : "#cdd5e3";
    pen.strokeText(text, box[0], box[1] + half);
    pen.fillText(text, box[0], box[1] + half);
  }
}
