"use strict";
// Draws the sample of cells as SVG, from the data that scatter.go writes.

const PLOT_LEFT = 18;
const PLOT_TOP = 44;
const KEY_HEIGHT = 16;
const MOST_KEYS = 140;
const GREY = "#d5d9de";

// Once the colours run out, they come round again in another shape.
const SHAPES = [
  (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`,
  (x, y, r) => `M${x} ${y - r - 1}l${r + 1} ${2 * r + 1}h${-2 * r - 2}z`,
  (x, y, r) => `M${x - r} ${y - r}h${2 * r}v${2 * r}h${-2 * r}z`,
  (x, y, r) => `M${x} ${y - r - 1}l${r + 1} ${r + 1}l${-r - 1} ${r + 1}l${-r - 1} ${-r - 1}z`,
];

function addShape(parent, tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  parent?.append(element);
  return element;
}

const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, font = "12px") {
  ruler.font = `${font} Helvetica, Arial, sans-serif`;
  return ruler.measureText(text).width;
}

function levelStyle(data, level) {
  const colours = data.palette.length;
  return { fill: data.palette[level % colours], shape: SHAPES[Math.floor(level / colours) % SHAPES.length] };
}

// cellsOf returns each cell's place, level and style, the greyed ones first so that they lie beneath.
function cellsOf(data, plot, colouring, chosenLevel) {
  const shades = colouring?.shades && atob(colouring.shades);
  const cells = plot.x.map((x, i) => {
    const level = colouring?.codes?.[i] ?? -1;
    let style = { fill: (shades && data.ramp[shades.charCodeAt(i)]) || GREY, shape: SHAPES[0] };
    if (level >= 0 && (chosenLevel ?? level) === level) style = levelStyle(data, level);
    return { x: PLOT_LEFT + x, y: PLOT_TOP + data.side - plot.y[i], placed: x >= 0 && plot.y[i] >= 0, level, ...style };
  });
  return cells.filter((cell) => cell.placed).sort((a, b) => (b.fill === GREY) - (a.fill === GREY));
}

// nameLevels writes each level's name at its cells' median, if they are the majority there and no name is in the way.
function nameLevels(svg, data, cells, levels) {
  const members = levels.map(() => []);
  for (const cell of cells) if (cell.fill !== GREY) members[cell.level].push(cell);
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const style = { "text-anchor": "middle", "font-size": 11, stroke: "#fff", "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke" };
  const group = addShape(svg, "g", style);
  const taken = [];
  for (const own of members.filter((own) => own.length > 0).sort((a, b) => b.length - a.length)) {
    const name = levels[own[0].level];
    const half = widthOf(name) / 2;
    const middle = median(own.map((cell) => cell.x));
    const y = median(own.map((cell) => cell.y));
    const near = cells.filter((cell) => Math.hypot(cell.x - middle, cell.y - y) < 12);
    const majority = 2 * near.filter((cell) => cell.level === own[0].level).length > near.length;
    const x = Math.min(Math.max(middle, PLOT_LEFT + half), PLOT_LEFT + data.side - half);
    if (!majority || taken.some((other) => Math.abs(other.y - y) < 14 && Math.abs(other.x - x) < other.half + half)) continue;
    taken.push({ x, y, half });
    addShape(group, "text", { x, y: y + 4 }, name);
  }
}

// levelLegend and rampLegend return their right edge.
function levelLegend(svg, data, left, levels, chosenLevel, choose) {
  const perColumn = Math.floor(data.side / KEY_HEIGHT);
  const shown = levels.slice(0, MOST_KEYS);
  let right = left;
  shown.forEach((name, level) => {
    if (level % perColumn === 0) left = right;
    const y = PLOT_TOP + (level % perColumn) * KEY_HEIGHT + 4;
    const key = addShape(svg, "g", { class: "key", opacity: (chosenLevel ?? level) === level ? 1 : 0.4 });
    const { fill, shape } = levelStyle(data, level);
    addShape(key, "path", { fill, d: shape(left + 5, y, 4) });
    addShape(key, "text", { x: left + 15, y: y + 4 }, name);
    key.addEventListener("click", () => choose(level));
    right = Math.max(right, left + widthOf(name) + 30);
  });
  if (shown.length < levels.length) {
    addShape(svg, "text", { x: right, y: PLOT_TOP + data.side + 24, "text-anchor": "end" }, `and ${levels.length - shown.length} more`);
  }
  return right;
}

function rampLegend(svg, data, left, { low, high }) {
  const step = 5;
  const bottom = PLOT_TOP + step * data.ramp.length;
  data.ramp.forEach((fill, i) => addShape(svg, "rect", { x: left, y: bottom - step * (i + 1), width: 12, height: step + 0.5, fill }));
  addShape(svg, "text", { x: left + 18, y: PLOT_TOP + 9 }, high);
  addShape(svg, "text", { x: left + 18, y: bottom }, low);
  return left + 28 + Math.max(widthOf(low), widthOf(high));
}

function drawScatter(data, plot, colouring, chosenLevel, choose) {
  const title = colouring ? `${plot.name}, by ${colouring.name}` : plot.name;
  const svg = addShape(null, "svg", { role: "img", "aria-label": title, "font-family": "Helvetica, Arial, sans-serif", "font-size": 12, fill: "#1c2430" });
  addShape(svg, "rect", { width: "100%", height: "100%", fill: "#fff" });
  addShape(svg, "text", { x: 10, y: 18, "font-size": 14, "font-weight": "bold" }, title);
  addShape(svg, "rect", { x: PLOT_LEFT - 8, y: PLOT_TOP - 8, width: data.side + 16, height: data.side + 16, fill: "none", stroke: "#dfe3e8" });

  const cells = cellsOf(data, plot, colouring, chosenLevel);
  const radius = cells.length > 1500 ? 2 : 3;
  const marks = addShape(svg, "g", { class: "cells", "fill-opacity": 0.8 });
  for (const { x, y, fill, shape } of cells) addShape(marks, "path", { fill, d: shape(x, y, radius) });
  addShape(svg, "text", { x: 10, y: PLOT_TOP + data.side + 24, fill: "#5c6773" }, `${plot.axes}; ${cells.length.toLocaleString("en")} cells`);

  let right = PLOT_LEFT + data.side + 24;
  if (colouring?.levels) {
    if (colouring.levels.length > data.palette.length) nameLevels(svg, data, cells, colouring.levels);
    right = levelLegend(svg, data, right, colouring.levels, chosenLevel, choose);
  } else if (colouring?.shades) {
    right = rampLegend(svg, data, right, colouring);
  }
  const width = Math.ceil(Math.max(right, widthOf(title, "bold 14px") + 20));
  const height = PLOT_TOP + data.side + 34;
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  return svg;
}
