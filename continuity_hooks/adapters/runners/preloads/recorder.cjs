// Lets each hook look for its runner in this Node process, and writes the runner's report.
"use strict";
const fs = require("fs");
const Module = require("module");
const path = require("path");

const VARIABLES = { PYTHONPATH: ":", PATH: ":", NODE_OPTIONS: " " };

/** Wraps a function of ours so that its errors never reach the user's run. */
function harmless(action, onError = () => {}) {
  return function (...values) {
    try {
      return action.apply(this, values);
    } catch (error) {
      return onError();
    }
  };
}

class Recorder {
  constructor(folder) {
    this.folder = folder;
    this.report = "";
    this.isCancelled = false;
    this.watchers = [];
  }

  /** Marks the start of a run. Returns false if a test of another runner started this one. */
  start(runner) {
    if (this.report || !require("worker_threads").isMainThread) return false;
    this.runner = runner;
    const name = `${process.pid}-${process.hrtime.bigint()}.json`;
    this.report = path.join(this.folder, "reports", name);
    this.runsAll = Boolean(process.env.CONTINUITY_RUN_ALL); // Then no failure may stop the run.
    delete process.env.CONTINUITY_RUN_ALL;
    this.hidePreloads();
    this.write({});
    return true;
  }

  /** Replaces the mark with the report. */
  finish(report) {
    this.write({ ...report, is_finished: true });
  }

  /** Takes the mark back, so that the run has no names from this process. */
  cancel() {
    this.isCancelled = true;
    harmless(fs.unlinkSync)(this.report);
  }

  /** Wraps a hook's function. If that fails, the report is cancelled. */
  guard(action) {
    return harmless(action, () => this.cancel());
  }

  /** Calls `hook` with the exports of each CommonJS module whose path matches. */
  onLoad(pattern, hook) {
    if (!this.watchers.length) this.watchModules();
    this.watchers.push({ pattern, hook: harmless(hook) });
  }

  watchModules() {
    const { watchers } = this;
    const { load } = Module.prototype;
    Module.prototype.load = function (file, ...others) {
      const result = load.call(this, file, ...others);
      for (const { pattern, hook } of watchers) {
        if (pattern.test(file)) hook(this);
      }
      return result;
    };
  }

  write(report) {
    if (this.isCancelled) return;
    const text = JSON.stringify({ ...report, runner: this.runner });
    this.guard(() => fs.writeFileSync(this.report, text))();
  }

  /** Keeps the runners that the tests themselves start from adding rows. */
  hidePreloads() {
    for (const [name, separator] of Object.entries(VARIABLES)) {
      const value = process.env[name] || "";
      if (!value.includes(this.folder)) continue;
      const kept = value.split(separator).filter((part) => !part.includes(this.folder));
      if (kept.length) process.env[name] = kept.join(separator);
      else delete process.env[name];
    }
  }
}

module.exports = function watch(folder, hooks) {
  const recorder = new Recorder(folder);
  // The stand-in for `node` has left PATH. A script that npm starts will need it too.
  const bin = path.join(folder, "bin");
  if (fs.existsSync(path.join(bin, "node")) && !process.env.PATH.includes(bin)) {
    process.env.PATH = `${bin}:${process.env.PATH}`;
  }
  const script = harmless(() => fs.realpathSync(process.argv[1]), () => "")();
  for (const hook of hooks) {
    harmless(() => require(path.join(__dirname, hook))(recorder, script))();
  }
};
