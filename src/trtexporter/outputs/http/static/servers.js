// Servers, their starts and their models. Why one failed is in failures.js.

import { searchedText } from "./address.js";
import { html } from "./dom.js";
import { clock, count, duration, place, words } from "./format.js";
import { entry, MARKS, title, where } from "./parts.js";

const PLACES_NAMED = 3;
/** The worst first. */
const STATES = { down: "bad", "not ready": "bad", starting: "busy", loading: "busy", ready: "good" };

/** Replicas in the same state share an entry. */
function grouped(records) {
  const groups = new Map();
  for (const record of records) {
    const { state, tool, model, version, reason } = record;
    const key = JSON.stringify([Object.keys(STATES).indexOf(state), model, tool, version, reason]);
    if (!groups.has(key)) groups.set(key, { state, tool, model, version, reason, replicas: [] });
    groups.get(key).replicas.push({ place: place(record), since: record.since ?? record.started_at });
  }
  return [...groups.keys()].sort().map((key) => groups.get(key));
}

export function serversOf({ servers, starting }) {
  const startOf = (server) => starting.find(({ source, model }) => source === server.source && model === server.model);
  return servers.map((server) => {
    const start = !server.ready && startOf(server);
    return start ? { ...start, state: "starting" } : { ...server, state: server.ready ? "ready" : "down" };
  });
}

export const modelsOf = ({ models, loading }) => [
  ...loading.map((load) => ({ ...load, state: "loading" })),
  ...models.map((model) => ({ ...model, state: model.ready ? "ready" : "not ready" })),
];

export const statePanel = {
  describe: (record) => ({
    texts: [searchedText(record), record.state],
    model: record.model,
    isBad: STATES[record.state] === "bad",
  }),
  group: grouped,
  draw({ state, reason, replicas, ...named }) {
    const unnamed = replicas.length - PLACES_NAMED;
    const replica = ({ place, since }) =>
      html("span.where", place, since != null && state !== "ready" && [" for ", clock("elapsed", since)]);
    return entry(
      STATES[state],
      words(state),
      title(named),
      state,
      reason && html("strong.reason", reason),
      replicas.slice(0, PLACES_NAMED).map(replica),
      unnamed > 0 && where(`and ${count(unnamed)} more`),
    );
  },
};

/** A log does not time everything, so the bar may have room left. */
function phases(start) {
  const timed = start.phases.filter((phase) => phase.seconds);
  const whole = Math.max(start.seconds ?? 0, timed.reduce((sum, phase) => sum + phase.seconds, 0));
  const segment = ({ name, seconds }) =>
    html("span", { "data-phase": name, style: { width: `${(100 * seconds) / whole}%` } });
  const key = ({ name, seconds }) => html("span", { "data-phase": name }, words(name), " ", duration(seconds));
  return [timed.length > 0 && html("div.bar", timed.map(segment)), html("p.keys", start.phases.map(key))];
}

export const startPanel = {
  describe: (start) => ({ texts: searchedText(start), model: start.model, isBad: start.outcome === "failed" }),
  draw(start) {
    const { outcome, seconds, reason } = start;
    const verb = { succeeded: "ready", failed: "failed", unfinished: "unfinished" }[outcome];
    const result = verb
      ? [verb, seconds != null && ` after ${duration(seconds)}`, " · ", clock("ago", start.ended_at)]
      : ["starting for ", clock("elapsed", start.started_at)];
    return entry(
      MARKS[outcome],
      words(outcome),
      title(start),
      result,
      where(start.model && start.tool, place(start)),
      reason && html("strong.reason", reason),
      phases(start),
    );
  },
};
