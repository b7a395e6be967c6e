// Numbers and times as people read them. Each gives null for null.

import { html, setText } from "./dom.js";

const orNull = (format) => (value) => (value == null ? null : format(value));
const threeDigits = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const twoPlaces = (value) => String(Math.floor(value)).padStart(2, "0");

export const count = orNull((value) => value.toLocaleString("en"));
export const plural = (number, noun) =>
  `${count(number)} ${noun}${number === 1 ? "" : noun.endsWith("sh") ? "es" : "s"}`;
export const words = orNull((name) =>
  (name[0].toUpperCase() + name.slice(1)).replaceAll("_", " ").replace("Cuda", "CUDA"),
);
export const dotted = (...parts) => parts.filter((part) => part && part !== "unknown").join(" · ");
export const qps = orNull((value) => `${value < 1000 ? threeDigits(value) : count(Math.round(value))} qps`);
export const dateTime = orNull((time) => new Date(time * 1000).toLocaleString());

export const bytes = orNull((value) => {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  while (value >= 1000 && units.length > 1) {
    value /= 1024;
    units.shift();
  }
  return `${threeDigits(value)} ${units[0]}`;
});
export const mib = orNull((value) => bytes(value * 2 ** 20));

export const duration = orNull((seconds) => {
  if (seconds < 59.95) return `${Number(seconds.toFixed(seconds < 1 ? 2 : 1))}s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${twoPlaces(whole % 60)}s`;
  return `${Math.floor(whole / 3600)}h ${twoPlaces((whole % 3600) / 60)}m`;
});

const CLOCKS = {
  elapsed: (seconds) => duration(Math.floor(seconds)),
  ago(seconds) {
    const unit = Object.entries({ d: 86400, h: 3600, m: 60 }).find(([, size]) => seconds >= size);
    if (unit) return `${Math.floor(seconds / unit[1])}${unit[0]} ago`;
    return seconds < 10 ? "just now" : `${Math.floor(seconds / 10) * 10}s ago`;
  },
};

/** A time that `tickClocks` keeps current: `elapsed` or `ago`. */
export function clock(kind, since) {
  return since == null ? null : html("time", { "data-kind": kind, "data-since": since, title: dateTime(since) });
}

/** `nows` has the present time for each kind. */
export function tickClocks(nows) {
  for (const node of document.querySelectorAll("time[data-since]")) {
    const { kind, since } = node.dataset;
    setText(node, CLOCKS[kind](Math.max(0, nows[kind] - since)));
  }
}

/** Where something ran, as briefly as its labels allow. */
export function place({ labels, source }) {
  if (labels.pod) return [labels.namespace, labels.pod].filter(Boolean).join("/");
  return [labels.program, labels.host].filter(Boolean).join(" on ") || source.split("/").slice(-2).join("/");
}
