// Failures of every kind in one list, newest first.

import { link, searchedText } from "./address.js";
import { html } from "./dom.js";
import { clock, dotted, place, plural } from "./format.js";
import { cause, entry, title } from "./parts.js";

const NOUNS = {
  build: "failed build",
  benchmark: "failed benchmark",
  engine_load: "failed engine load",
  model_load: "failed model load",
  start: "failed start",
  crash: "crash",
  runtime: "runtime error",
  fallback: "fallback",
};
const WENT_ON = [NOUNS.runtime, NOUNS.fallback];

function everyFailure(status) {
  const of = (kind, records) => records.map((record) => ({ ...record, kind }));
  const loads = status.failed_loads.map((load) => ({ ...load, kind: "version" in load ? "model_load" : "engine_load" }));
  // A model stays broken for longer than its failed load is kept.
  const keyOf = ({ source, model, reason }) => JSON.stringify([source, model, reason]);
  const kept = new Set(loads.map(keyOf));
  const unlisted = status.models.filter((state) => !kept.has(keyOf(state)));
  return [
    ...of("build", [...status.settling, ...status.builds]),
    ...of("benchmark", status.failed_benchmarks),
    ...loads,
    ...of("model_load", unlisted.map((state) => ({ ...state, ended_at: state.since }))),
    ...of("start", status.server_starts),
    ...of("crash", status.server_crashes),
    ...status.errors,
  ].filter((record) => record.reason);
}

/** What one program said again, or what failed of one line, shares an entry. Other pods have their own. */
export function failuresOf(status) {
  const failures = everyFailure(status).sort((a, b) => b.ended_at - a.ended_at);
  const lineOf = ({ source, reason, evidence }) => JSON.stringify([source, reason, evidence]);
  const modelsByLine = new Map(failures.filter((each) => each.model).map((each) => [lineOf(each), each.model]));
  const groups = new Map();
  for (const failure of failures) {
    // A Triton's start fails for the line of one of its models.
    const model = failure.model || (modelsByLine.get(lineOf(failure)) ?? "");
    const program = failure.source.replace(/\/\d+\.log$|\[\d+\]\)?$|\/\d+\)$/, "");
    const key = JSON.stringify([program, model, failure.reason, failure.evidence?.replace(/0x[\da-f]+|\d+/g, "")]);
    const group = groups.get(key) ?? { ...failure, model, counts: {} };
    group.counts[NOUNS[failure.kind]] = (group.counts[NOUNS[failure.kind]] ?? 0) + (failure.count ?? 1);
    group.build_id ??= failure.build_id;
    groups.set(key, group);
  }
  const listed = new Set([...status.settling, ...status.builds].map((build) => build.build_id));
  return [...groups.values()].map((group) => ({ ...group, hasBuild: listed.has(group.build_id) }));
}

export const failurePanel = {
  describe: (group) => ({ texts: [searchedText(group), Object.keys(group.counts)], model: group.model, isBad: true }),
  draw(group, { reasons }) {
    const { counts, model, build_id, hasBuild } = group;
    const what = Object.entries(counts).map(([noun, number]) => (number > 1 ? plural(number, noun) : noun));
    const wentOn = Object.keys(counts).every((noun) => WENT_ON.includes(noun));
    const toBuild = hasBuild && [" · ", link("a", { model, open: [build_id] }, "the build")];
    return entry(
      wentOn ? "warn" : "bad",
      wentOn ? "Went on" : "Failed",
      title(group),
      clock("ago", group.ended_at),
      html("span.where", what.join(", "), " · ", dotted(model && group.tool, place(group)), toBuild),
      cause(group, reasons),
    );
  },
};
