// Records vitest. Its sequencer or a built-in reporter gives the instance, which is read at exit.
"use strict";
const path = require("path");
const { pathToFileURL } = require("url");

const OUTCOMES = { pass: "passed", fail: "failed", skip: "skipped", todo: "skipped" };
const OTHER_JOBS = ["list", "bench", "init", "--version", "-v", "--help", "-h"];

module.exports = function install(recorder, script) {
  if (!/[\\/]vitest[\\/]vitest\.mjs$/.test(script)) return;
  if (OTHER_JOBS.includes(process.argv[2]) || !recorder.start("vitest")) return;
  if (recorder.runsAll) liftBail(process.argv);
  let vitest;
  const take = (found) => (vitest = vitest || found);
  for (const entry of ["node.js", "reporters.js"]) {
    const url = pathToFileURL(path.join(path.dirname(script), "dist", entry));
    import(url.href).then((exported) => findInstance(exported, take)).catch(() => {});
  }
  process.on("exit", recorder.guard((status) => {
    const hasFailed = Boolean(status || process.exitCode);
    if (vitest) recorder.finish(describe(vitest, hasFailed));
    else if (hasFailed) recorder.finish({ has_failed: true, is_cut_short: true });
    else recorder.cancel();
  }));
};

/** The command line overrides the config, but may give the option only once. */
function liftBail(words) {
  const at = words.findIndex((word) => /^--bail(=|$)/.test(word));
  if (at >= 0) words.splice(at, words[at] === "--bail" && /^\d+$/.test(words[at + 1]) ? 2 : 1);
  words.splice(words.includes("--") ? words.indexOf("--") : words.length, 0, "--bail=0");
}

function findInstance({ BaseSequencer, DefaultReporter, JsonReporter }, take) {
  before(BaseSequencer && BaseSequencer.prototype, "sort", (sequencer) => take(sequencer.ctx));
  before(JsonReporter && JsonReporter.prototype, "onInit", (_, vitest) => take(vitest));
  const reporter = DefaultReporter && Object.getPrototypeOf(DefaultReporter.prototype);
  before(reporter, "onInit", (_, vitest) => take(vitest));
}

function before(prototype, name, action) {
  const method = prototype && prototype[name];
  if (typeof method !== "function") return;
  prototype[name] = function (...values) {
    action(this, ...values);
    return method.apply(this, values);
  };
}

function describe(vitest, hasFailed) {
  const tests = [];
  const broken = [];
  const isBailing = hasFailed && Boolean(vitest.config.bail);
  for (const file of vitest.state.getFiles()) {
    const rows = rowsOf(file, file.filepath, [], isBailing);
    if (!rows.length && stateOf(file) === "fail") broken.push(file.filepath);
    for (const row of rows) tests.push(row);
  }
  return { tests, broken_files: broken, has_failed: hasFailed, is_cut_short: isBailing };
}

/** `hasStopped` says that a failure elsewhere may be why a test is marked as skipped. */
function rowsOf(suite, file, titles, hasStopped) {
  const isStopped = hasStopped || Boolean(suite.result && (suite.result.errors || []).length);
  return suite.tasks.flatMap((task) => {
    const names = [...titles, task.name];
    if (task.tasks) return rowsOf(task, file, names, isStopped);
    let outcome = OUTCOMES[stateOf(task)] || "not run";
    if (outcome === "passed" && task.fails) outcome = "skipped";
    else if (outcome === "skipped" && isStopped) outcome = "not run";
    return [[file, names.join(" > "), "", outcome]];
  });
}

function stateOf(task) {
  return (task.result && task.result.state) || task.mode;
}
