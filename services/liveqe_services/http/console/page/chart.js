// A line chart by day.
import { element } from "./parts.js";

const WIDTH = 420, HEIGHT = 130, LEFT = 46, EDGE = 10, BOTTOM = 20, DOTS_UP_TO = 40;
const COLOURS = ["first", "second"];

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** `days` are in order. Each of the `series` has a `title`, a `value` for a day, and a `format`. */
export function chart(title, days, series) {
  const [first, last] = [days[0], days.at(-1)].map((day) => Date.parse(day.date));
  const top = Math.max(1e-3, ...series.flatMap((each) => days.map(each.value)).filter(Number.isFinite));
  const x = (day) => LEFT + (WIDTH - LEFT - EDGE) * (last > first ? (Date.parse(day.date) - first) / (last - first) : 0.5);
  const y = (value) => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - EDGE) * value) / top;
  const svg = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `Chart: ${title}` });
  for (const value of [0, top / 2, top]) {
    svg.append(shape("line", { x1: LEFT, x2: WIDTH - EDGE, y1: y(value), y2: y(value) }));
    svg.append(shape("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, series[0].format(value)));
  }
  const ends = last > first ? [[days[0], "start"], [days.at(-1), "end"]] : [[days[0], "middle"]];
  for (const [day, anchor] of ends) svg.append(shape("text", { x: x(day), y: HEIGHT - 4, "text-anchor": anchor }, day.date));
  for (const [n, { title, value, format }] of series.entries()) {
    const known = days.filter((day) => Number.isFinite(value(day)));
    const dots = known.slice(known.length > DOTS_UP_TO ? -1 : 0).map((day) =>
      shape("circle", { cx: x(day), cy: y(value(day)), r: 3.5 }, shape("title", {}, `${title}, ${day.date}: ${format(value(day))}`)));
    const line = shape("polyline", { points: known.map((day) => `${x(day)},${y(value(day))}`).join(" ") });
    svg.append(shape("g", { class: COLOURS[n] }, line, ...dots));
  }
  const legend = series.map((each, n) => element("span", { class: COLOURS[n] }, `● ${each.title} `));
  return element("div", {}, element("h3", {}, title), element("p", { class: "note" }, ...legend), svg);
}
