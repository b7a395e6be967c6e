// Keeps the page in step with the exporter's status and with what the viewer has chosen.

import { choose, chosen, isChosen, onChoice, scrollToChoice } from "./address.js";
import { buildPanel, buildsOf, runningPanel } from "./builds.js";
import { poll } from "./connection.js";
import { drawList, html, mark, setText } from "./dom.js";
import { failurePanel, failuresOf } from "./failures.js";
import { count, dotted, tickClocks } from "./format.js";
import { inputPanel, inputsOf, noticesOf, pushesOf, pushPanel } from "./health.js";
import { plot } from "./plot.js";
import { modelsOf, serversOf, startPanel, statePanel } from "./servers.js";
import { trend, trendsOf } from "./trend.js";

/** By the id of its section. Each says how the filter sees an item, how to draw one, and how many come first. */
const PANELS = {
  failures: { ...failurePanel, page: 4 },
  running: { ...runningPanel, page: 4 },
  builds: { ...buildPanel, page: 12 },
  starts: { ...startPanel, page: 6 },
  servers: { ...statePanel, page: 12 },
  models: { ...statePanel, page: 12 },
  inputs: { ...inputPanel, page: 12 },
  pushes: { ...pushPanel, page: 12 },
};

const byId = (id) => document.getElementById(id);
const pages = Object.fromEntries(Object.keys(PANELS).map((id) => [id, 1]));
let status = null;
let receivedAt = null; // On the page's own clock.
let problem = null;

/** Returns the items that pass the filter. One that is open, or has the focus, never drops behind "more". */
function drawPanel(id, all, choice) {
  const { describe, group, draw, idOf, page } = PANELS[id];
  const wanted = all.filter((item) => isChosen(describe(item), choice));
  const items = group?.(wanted) ?? wanted;
  const hasFocus = (item) => idOf && byId(idOf(item))?.contains(document.activeElement);
  const shown = items.filter((item, index) => index < pages[id] * page || item.isOpen || hasFocus(item));
  const [list, more] = [byId(id).querySelector(".list"), byId(id).querySelector(".more")];
  drawList(list, shown, (item) => draw(item, status));
  byId(id).hidden = !items.length;
  more.hidden = shown.length === items.length;
  setText(more, `${count(items.length - shown.length)} more`);
  return wanted;
}

function drawTotals({ totals, in_progress, models, servers }) {
  const tally = (name, number, state) => [name, count(number), number ? state : "zero"];
  function readiness(name, all) {
    const ready = all.filter((each) => each.ready).length;
    return all.length && [name, `${ready} of ${all.length}`, ready < all.length ? "bad" : "plain"];
  }
  const ofServers = [readiness("Servers ready", servers), readiness("Models ready", models)].filter(Boolean);
  const ofBuilds = [
    tally("Building", in_progress.length, "busy"),
    tally("Built", totals.succeeded, "plain"),
    tally("Builds failed", totals.failed, "bad"),
    ...(totals.unfinished ? [tally("Unfinished", totals.unfinished, "plain")] : []),
  ];
  const hasOnlyServers = ofServers.length && ofBuilds.every(([, , state]) => state === "zero");
  const figure = ([name, value, state]) => html(`div.${state}`, html("dt", name), html("dd", value));
  drawList(byId("totals"), [...(hasOnlyServers ? [] : ofBuilds), ...ofServers], figure);
}

function drawChoice(choice, records) {
  const models = [...new Set([choice.model, ...records.map((record) => record.model)])].filter(Boolean).sort();
  drawList(byId("model"), models, (model) => html("option", { value: model }, model));
  byId("model").value = choice.model;
  if (byId("search").value !== choice.q) byId("search").value = choice.q;
  byId("failed-only").checked = choice.failed;
}

function draw() {
  if (!status) return;
  const choice = chosen();
  const all = {
    failures: failuresOf(status),
    running: status.in_progress,
    builds: buildsOf(status, choice.open),
    starts: [...status.starting, ...status.server_starts],
    servers: serversOf(status),
    models: modelsOf(status),
    inputs: inputsOf(status, !problem),
    pushes: pushesOf(status, !problem),
  };
  const wanted = Object.fromEntries(Object.keys(PANELS).map((id) => [id, drawPanel(id, all[id], choice)]));
  // These plots grow with the clock, even when the build has printed nothing new.
  document.querySelectorAll(".live-plot").forEach((holder, index) => {
    holder.replaceChildren(plot(wanted.running[index], status.time));
  });

  const trends = choice.model ? trendsOf(wanted.builds, wanted.starts) : [];
  drawList(byId("trends").querySelector(".card"), trends, trend);
  setText(byId("trends").querySelector("h2"), `${choice.model} over time`);
  byId("trends").hidden = !trends.length;

  const isFiltered = choice.q || choice.model || choice.failed;
  byId("empty").hidden = document.querySelector("main section:not([hidden])") !== null;
  setText(byId("empty"), `No failure, build or server start ${isFiltered ? "matches" : "has shown in the logs yet"}.`);
  const kept = `the newest ${count(status.kept)} builds and as many starts`;
  setText(byId("limit"), `This page keeps ${kept}, failures longest.`);

  const isGone = (id) => !all.builds.some((build) => build.build_id === id);
  const gone = choice.open.filter(isGone).map((id) => `The build ${id} is not, or no longer, kept here.`);
  const notices = [...noticesOf(status, all.failures.length > 0), ...gone];
  drawList(byId("notices"), notices, (text) => html("p.notice", mark("warn", "Notice"), text));
  drawTotals(status);
  drawChoice(choice, Object.values(all).flat());
  setText(byId("host"), dotted(status.host, status.version));
  const building = status.in_progress.length;
  document.title = dotted(problem ? "Not live" : building && `${building} building`, "trtexporter", status.host);
  byId("page").hidden = false;
  tick();
}

/** Times count from the daemon's clock, which a browser's need not agree with. Nothing is known to run on unseen. */
function tick() {
  if (!status) return;
  const now = status.time + (performance.now() - receivedAt) / 1000;
  tickClocks({ ago: now, elapsed: problem ? status.time : now });
}

function onAnswer(answer) {
  const isFirst = !status;
  problem = answer.problem;
  if (answer.status) [status, receivedAt] = [answer.status, performance.now()];
  const asOf = status ? `. This is how things stood at ${new Date(status.time * 1000).toLocaleTimeString()}` : "";
  setText(byId("connection"), problem ? problem + asOf : "Live");
  document.body.classList.toggle("lost", Boolean(problem));
  draw();
  if (isFirst && chosen().open.length) scrollToChoice();
}

for (const id of Object.keys(PANELS)) {
  function onclick() {
    pages[id] += 4;
    draw();
  }
  byId(id).querySelector(".card").append(html("button.more", { type: "button", onclick }));
}
byId("search").addEventListener("input", ({ target }) => choose({ q: target.value }));
byId("model").addEventListener("change", ({ target }) => choose({ model: target.value }, "pushState"));
byId("failed-only").addEventListener("change", ({ target }) => choose({ failed: target.checked }));
onChoice(draw);
setInterval(tick, 500);
poll(onAnswer);
