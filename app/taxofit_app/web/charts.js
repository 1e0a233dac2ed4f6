import { element } from "./dom.js";

const RADIUS = 122;
const HUB = 22;
const LONGEST_LABEL = 20;
const LETTER_WIDTH = 6.5;

const shortened = (word) => ([...word].length > LONGEST_LABEL ? `${[...word].slice(0, LONGEST_LABEL - 1).join("")}…` : word);

export function movementMap(word, points) {
  const reach = Math.max(0.1, ...points.flatMap(({ before, after }) => [Math.hypot(...before), Math.hypot(...after)]));
  // The root spreads out the near words, which are the many, and the hub leaves room for the word itself.
  const place = ([x, y]) => {
    const distance = Math.hypot(x, y) || 1e-9;
    return [x, y].map((part) => (part / distance) * (HUB + (RADIUS - HUB) * Math.sqrt(distance / reach)));
  };
  let halfWidth = RADIUS + 10;
  const marks = points.map((point) => {
    const [[x1, y1], [x2, y2]] = [place(point.before), place(point.after)];
    const [x, y] = Math.hypot(x1, y1) > Math.hypot(x2, y2) ? [x1, y1] : [x2, y2];
    const angle = Math.atan2(y, x);
    const anchor = Math.abs(Math.cos(angle)) < 0.15 ? "middle" : x > 0 ? "start" : "end";
    const label = shortened(point.word);
    halfWidth = Math.max(halfWidth, Math.abs(x) + 10 + LETTER_WIDTH * label.length);
    return [
      element("line", { x1, y1, x2, y2 }),
      element("circle.before", { cx: x1, cy: y1, r: 3 }),
      element("circle.after", { cx: x2, cy: y2, r: 4 }),
      element("text", { x: x + 7 * Math.cos(angle), y: y + 11 * Math.sin(angle) + 4, "text-anchor": anchor }, label, element("title", {}, point.word)),
    ];
  });
  return element(
    "svg",
    { viewBox: `${-halfWidth} -145 ${2 * halfWidth} 290`, role: "img", "aria-label": `How the neighbours of ${word} moved` },
    [0.5, 1].map((share) => element("circle.ring", { r: RADIUS * share })),
    marks,
    element("text", { y: 4, "text-anchor": "middle", "font-weight": 700 }, shortened(word)),
  );
}

export function lossCurve(losses) {
  const [low, high] = [Math.min(...losses), Math.max(...losses)];
  const points = losses.map((loss, epoch) => `${2 + (196 * epoch) / (losses.length - 1)},${38 - (36 * (loss - low)) / (high - low || 1)}`);
  return element("svg.loss", { viewBox: "0 0 200 40", role: "img", "aria-label": "Loss by epoch" }, element("polyline", { points: points.join(" ") }));
}
