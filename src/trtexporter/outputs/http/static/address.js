// What the viewer has chosen lives in the page's address, so that it survives a reload and can be sent on.

import { html } from "./dom.js";

/** `q`: the filter's words. `model`: one exact name. `failed`: failures only. `open`: ids of opened builds. */
export function chosen() {
  const query = new URLSearchParams(location.search);
  return {
    q: query.get("q") ?? "",
    model: query.get("model") ?? "",
    failed: query.get("failed") === "1",
    open: query.getAll("open"),
  };
}

function addressWith(changes) {
  const { q, model, failed, open } = { ...chosen(), ...changes };
  const pairs = [["q", q], ["model", model], ["failed", failed && "1"], ...open.map((id) => ["open", id])];
  const query = String(new URLSearchParams(pairs.filter(([, value]) => value)));
  return query ? `?${query}` : location.pathname;
}

/** With `pushState`, the browser's Back undoes it. */
export function choose(changes, how = "replaceState") {
  history[how](null, "", addressWith(changes));
  dispatchEvent(new Event("chosen"));
}

export function onChoice(draw) {
  addEventListener("chosen", draw);
  addEventListener("popstate", draw);
}

/** A link to another view. It replaces every choice, so that it need not be redrawn when those change. */
export function link(selector, view, ...children) {
  const changes = { q: "", model: "", failed: false, open: [], ...view };
  function onclick(event) {
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    choose(changes, "pushState");
    scrollToChoice();
  }
  return html(selector, { href: addressWith(changes), onclick }, ...children);
}

export function scrollToChoice() {
  const build = document.getElementById(`build-${chosen().open[0]}`);
  if (build) build.scrollIntoView();
  else scrollTo(0, 0);
}

const SEARCHED = ["model", "tool", "precision", "outcome", "reason", "evidence", "source", "gpu_model", "build_id"];

export const searchedText = (record) => [...SEARCHED.map((field) => record[field]), ...Object.values(record.labels)];

/** `isBad` says whether "Failed only" keeps it. What is about no model, such as an input, leaves `model` out. */
export function isChosen({ texts, model, isBad }, choice) {
  const text = texts.flat().join(" ").toLowerCase();
  return (
    (isBad || !choice.failed) &&
    (!choice.model || model === undefined || model === choice.model) &&
    choice.q.toLowerCase().split(/\s+/).every((word) => text.includes(word))
  );
}
