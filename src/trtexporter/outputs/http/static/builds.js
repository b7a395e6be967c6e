// Builds in progress, and the table of recent ones.

import { choose, chosen, searchedText } from "./address.js";
import { html, mark } from "./dom.js";
import { bytes, clock, dateTime, dotted, duration, mib, place, qps, words } from "./format.js";
import { cause, MARKS, title, where } from "./parts.js";
import { plot, sparkline } from "./plot.js";

const ERRED = "It has logged an error, and no result since. Its tool may have stopped.";

export const runningPanel = {
  describe: (build) => ({ texts: searchedText(build), model: build.model, isBad: Boolean(build.reason) }),
  draw(build, { reasons }) {
    const phase = build.phases.at(-1);
    const inPhase = phase && clock("elapsed", phase.started_at);
    return html(
      "article.running",
      build.reason ? mark("warn", "In progress, with an error") : mark("busy", "In progress"),
      html(
        "div",
        title(build),
        where(build.tool, place(build)),
        where(build.gpu_model),
        html("p.elapsed", clock("elapsed", build.started_at)),
        html("p.phase", words(phase?.name ?? "starting"), inPhase && html("span.muted", " for ", inPhase)),
      ),
      html("div.live-plot"),
      build.reason && html("div.erred", html("p.problem", ERRED), cause(build, reasons)),
    );
  },
};

/** Newest first. `afterwards` is what failed in the same run once it had its engine. */
export function buildsOf({ settling, builds, failed_benchmarks, failed_loads }, open) {
  const failures = new Map([
    ...failed_loads.map((load) => [load.build_id, { ...load, what: "its engine did not load" }]),
    ...failed_benchmarks.map((benchmark) => [benchmark.build_id, { ...benchmark, what: "its benchmark failed" }]),
  ]);
  const row = (build) => ({
    ...build,
    afterwards: build.outcome === "succeeded" ? failures.get(build.build_id) : undefined,
    isOpen: open.includes(build.build_id),
  });
  const uncounted = settling.map((build) => ({ ...build, isSettling: true }));
  return [...uncounted, ...builds].map(row).sort((a, b) => b.ended_at - a.ended_at);
}

function facts(build) {
  const listed = (record, format) =>
    Object.entries(record).map(([name, value]) => [words(name), format(value)]);
  const timedBy = { reported: "as reported", timestamps: "from the log's timestamps" }[build.timed_by];
  const rows = [
    ["Outcome", build.outcome === "unfinished" ? "unfinished: the log shows no verdict" : build.outcome],
    ["Time", build.seconds == null ? null : [duration(build.seconds), timedBy].filter(Boolean).join(", ")],
    ["Ended", dateTime(build.ended_at)],
    ...build.phases.map((phase) => [words(phase.name), duration(phase.seconds)]),
    ["Allocator peak", mib(build.peak_gpu_mib)],
    ["Engine", bytes(build.engine_bytes)],
    ...listed(build.engine_memory_bytes, bytes),
    ["Throughput", qps(build.throughput_qps)],
    ["Sparse layers", Object.entries(build.sparse_layers).map(([state, n]) => `${n} ${state}`).join(", ")],
    ["Timing cache", build.timing_cache],
    ["TensorRT", build.trt_version],
    ["GPU", dotted(build.gpu_model, build.compute_capability && `SM ${build.compute_capability}`)],
    ["Build id", build.build_id],
    ...Object.entries(build.labels),
    ["Source", build.source],
  ];
  const row = ([name, value]) => html("div", html("dt", name), html("dd", value));
  return html("dl.facts", rows.filter(([, value]) => value).map(row));
}

/** A build that yields no engine reports no duration, but how long it ran is still worth knowing. */
function timeOpen({ started_at, ended_at }) {
  if (started_at == null || !(ended_at - started_at >= 1)) return null;
  return html("span.muted", { title: "From its first line to its last" }, duration(ended_at - started_at));
}

const idOf = (build) => `build-${build.build_id}`;

function toggle(id) {
  const { open } = chosen();
  choose({ open: open.includes(id) ? open.filter((each) => each !== id) : [...open, id] });
}

export const buildPanel = {
  idOf,
  describe: (build) => ({
    texts: [searchedText(build), build.afterwards ? searchedText(build.afterwards) : []],
    model: build.model,
    isBad: Boolean(build.reason || build.afterwards),
  }),
  draw(build, { reasons }) {
    const { outcome, afterwards, isOpen } = build;
    const failure = afterwards ?? build;
    const verdict = afterwards ? `Built, but ${afterwards.what}` : words(outcome);
    const state = afterwards ? "bad" : MARKS[outcome];
    const figure = (column, value) => html(`td.${column}`, value ?? html("span.none", "–"));
    const opener = { type: "button", "aria-expanded": isOpen, "aria-label": `Details of ${build.model}` };
    const identity = [
      title(build),
      where(build.tool, place(build), build.isSettling && "not counted yet"),
      failure.reason && html("span.note", afterwards && `${verdict}: `, html("strong.reason", failure.reason)),
    ];
    return html(
      `tbody.${afterwards ? "failed" : outcome}`,
      { id: idOf(build) },
      html(
        "tr.summary",
        { onclick: () => toggle(build.build_id) },
        html("th", { scope: "row" }, html("div", mark(state, verdict), html("div", identity))),
        figure("duration", duration(build.seconds) ?? timeOpen(build)),
        figure("spark", sparkline(build)),
        figure("peak", mib(build.peak_gpu_mib)),
        figure("engine", bytes(build.engine_bytes)),
        figure("throughput", qps(build.throughput_qps)),
        figure("ended", clock("ago", build.ended_at)),
        html("td.opener", html("button", opener)),
      ),
      isOpen && html("tr.details", html("td", { colspan: 8 }, cause(failure, reasons), plot(build), facts(build))),
    );
  },
};
