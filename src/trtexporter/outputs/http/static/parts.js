// What the panels share: a model's name, a cause, and an entry of a list.

import { link } from "./address.js";
import { html, mark } from "./dom.js";
import { dotted } from "./format.js";

export const MARKS = { succeeded: "good", failed: "bad", unfinished: "idle", in_progress: "busy" };

/** A Triton serves many models, so it goes by its own name. */
function modelName({ model, tool }) {
  if (!model) return html("span.name", tool);
  return model === "unknown" ? html("span.name.muted", "unnamed model") : link("a.name", { model }, model);
}

export function title(record) {
  const tag = record.version ? `v${record.version}` : record.precision;
  return html("span.title", modelName(record), tag && tag !== "unknown" ? html("span.tag", tag) : null);
}

export const where = (...parts) => html("span.where", dotted(...parts));

/** A browser would break the line after a flag's dashes. */
const withWholeFlags = (text) =>
  text.split(/(--[\w=:-]+)/).map((part, index) => (index % 2 ? html("code", part) : part));

/** Why something failed, the line that shows it, and what to try. */
export function cause({ reason, evidence, advice }, reasons) {
  if (!reason) return null;
  const { meaning, advice: general } = reasons[reason];
  return html(
    "div.cause",
    html("p", html("strong.reason", reason), " ", meaning),
    evidence ? html("samp", evidence) : null,
    html("p.advice", html("b", "Try: "), withWholeFlags(advice ?? general)),
  );
}

export function entry(state, label, heading, aside, ...lines) {
  const body = html("div", html("div.line", heading, html("span.aside", aside)), lines);
  return html("article.entry", mark(state, label), body);
}
