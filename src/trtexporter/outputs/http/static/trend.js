// One model over time: a point for each build or start, and a line for each precision and GPU.

import { html, svg } from "./dom.js";
import { clock, dateTime, dotted, duration, qps } from "./format.js";

const COLORS = 5;

export function trendsOf(builds, starts) {
  const points = (records, field) =>
    records
      .filter((record) => record.outcome === "succeeded" && record[field])
      .map((each) => ({ time: each.ended_at, value: each[field], line: dotted(each.precision, each.gpu_model) }))
      .sort((a, b) => a.time - b.time);
  const trends = [
    { title: "Build time", points: points(builds, "seconds") },
    { title: "Throughput", points: points(builds, "throughput_qps") },
    { title: "Time to ready", points: points(starts, "seconds") },
  ];
  // One list of lines for all plots, so that each keeps its colour.
  const lines = [...new Set(trends.flatMap(({ points }) => points.map((point) => point.line)))].sort();
  return trends.filter(({ points }) => points.length).map((trend) => ({ ...trend, lines }));
}

export function trend({ title, points, lines }) {
  const format = title === "Throughput" ? qps : duration;
  const [first, last] = [points[0], points.at(-1)];
  const top = Math.max(...points.map((point) => point.value));
  const x = ({ time }) => `${last.time > first.time ? (100 * (time - first.time)) / (last.time - first.time) : 50}%`;
  const y = ({ value }) => `${100 - (100 * value) / top}%`;
  const color = (name) => `color-${lines.indexOf(name) % COLORS}`;
  const drawn = lines.filter((name) => points.some((point) => point.line === name));

  function line(name) {
    const own = points.filter((point) => point.line === name);
    const join = (to, index) => svg("line", { x1: x(own[index]), y1: y(own[index]), x2: x(to), y2: y(to) });
    const tip = ({ value, time }) => svg("title", {}, dotted(format(value), dateTime(time)));
    const dot = (point) => svg("circle", { cx: x(point), cy: y(point), r: 3.5 }, tip(point));
    return svg("g", { class: color(name) }, own.slice(1).map(join), own.map(dot));
  }

  return html(
    "figure.plot.trend",
    html("figcaption", html("span", title), html("span.readout", `latest ${format(last.value)}`)),
    html("div.axis", html("span", format(top)), html("span", "0")),
    svg("svg", { class: "canvas", role: "img", "aria-label": `${title}, ${points.length} points` }, drawn.map(line)),
    html("p.span", last.time > first.time && clock("ago", first.time), clock("ago", last.time)),
    html("p.keys", drawn.filter(Boolean).map((name) => html(`span.${color(name)}`, name))),
  );
}
