// The exporter itself: its inputs, its pushes, and notices.

import { html } from "./dom.js";
import { bytes, clock, count, dotted, plural, words } from "./format.js";
import { entry } from "./parts.js";

const TARGETS = { otlp_metrics: "OTLP metrics", otlp_traces: "OTLP spans", otlp_logs: "OTLP logs" };
const BEHIND_BYTES = 1e6;
const NOT_KNOWN = ["idle", "not known"];
const HOW_TO_SEE_EVIDENCE =
  "The log line behind each failure is shown only on localhost, or to those who log in. " +
  "To see it, open this page through “kubectl port-forward” or “ssh -L”. " +
  "The exporter's --public-evidence shows it to everybody.";

const matchesNothing = ({ kind, files }) => kind === "file" && !files.matched && !files.unreadable;
const problemsOf = ({ problem, more_problems }) => (problem ? [problem, ...more_problems] : []);

function condition(input) {
  if (input.files.unreadable) return ["bad", `${plural(input.files.unreadable, "file")} unreadable`];
  if (input.problem) return ["bad", "failing"];
  if (matchesNothing(input)) return ["warn", "no file matches"];
  if (input.behind_bytes > BEHIND_BYTES) return ["busy", `${bytes(input.behind_bytes)} behind`];
  if (input.ended) return ["idle", "ended"];
  return input.last_read_at == null ? ["idle", "nothing read yet"] : ["good", "caught up"];
}

export const inputsOf = ({ inputs }, isLive) =>
  inputs.map((input) => ({ ...input, condition: isLive ? condition(input) : NOT_KNOWN }));

export const inputPanel = {
  describe: (input) => ({
    texts: [input.name, problemsOf(input)],
    isBad: ["bad", "warn"].includes(input.condition[0]),
  }),
  draw(input) {
    const [state, label] = input.condition;
    const { matched, active, unreadable } = input.files;
    const files = matched ? `${plural(matched, "file")}, ${count(active ?? 0)} active` : null;
    const last = clock("ago", input.last_read_at);
    const problems = problemsOf(input);
    const unnamed = input.more_problems.length && unreadable - problems.length;
    return entry(
      state,
      words(label),
      html("code", input.name),
      label,
      html("span.note", dotted(files, `${bytes(input.bytes_read)} read`)),
      last && html("span.note", "Last read ", last),
      problems.map((problem) => html("p.problem", problem)),
      unnamed > 0 && html("p.problem", `and ${count(unnamed)} more`),
    );
  },
};

export function pushesOf({ pushes }, isLive) {
  const conditions = { true: ["good", "working"], false: ["bad", "failing"], null: ["idle", "not tried yet"] };
  return Object.entries(pushes).map(([target, healthy]) => ({
    name: TARGETS[target] ?? words(target),
    condition: isLive ? conditions[healthy] : NOT_KNOWN,
  }));
}

export const pushPanel = {
  describe: ({ name, condition }) => ({ texts: [name], isBad: condition[0] === "bad" }),
  draw: ({ name, condition: [state, label] }) => entry(state, words(label), html("span", name), label),
};

/** What makes the rest of the page less than the whole truth. */
export function noticesOf(status, hasFailures) {
  const dropped = Object.entries(status.dropped).map(([reason, number]) => `${reason} ${count(number)}`);
  const names = (test) => status.inputs.filter(test).map(({ name }) => name).join(", ");
  const [failing, empty] = [names((input) => condition(input)[0] === "bad"), names(matchesNothing)];
  return [
    !status.ready && "Still reading the backlog: the figures are not complete yet.",
    status.evidence === "withheld" && hasFailures && HOW_TO_SEE_EVIDENCE,
    failing && `Some logs cannot be read: ${failing}.`,
    empty && `No file matches ${empty}.`,
    dropped.length && `Some input or output was cut, refused or lost: ${dropped.join(", ")}.`,
  ].filter(Boolean);
}
