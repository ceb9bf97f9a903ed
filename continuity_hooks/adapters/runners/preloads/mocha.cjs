// Records mocha, from the events of the runner that `Mocha.run` returns.
"use strict";

const OUTCOMES = { pass: "passed", fail: "failed", pending: "skipped" };

module.exports = function install(recorder) {
  recorder.onLoad(/[\\/]mocha[\\/]lib[\\/]mocha\.c?js$/, ({ exports }) => {
    const { prototype } = exports;
    const { loadFilesAsync, run } = prototype;
    let recorded; // The instance whose run is recorded. A test may make another.
    const start = (mocha) => {
      if (recorder.start("mocha")) {
        recorded = mocha;
        if (recorder.runsAll) recorder.guard(() => mocha.bail(false))();
      }
      return recorded === mocha;
    };
    prototype.loadFilesAsync = async function (...values) {
      const isRecorded = start(this);
      try {
        return await loadFilesAsync.apply(this, values);
      } catch (error) {
        if (isRecorded) recorder.finish({ tests: [], has_failed: true, is_cut_short: true });
        throw error;
      }
    };
    prototype.run = function (...values) {
      const isRecorded = start(this);
      const runner = run.apply(this, values);
      if (isRecorded) recorder.guard(() => follow(recorder, runner, this.suite.bail()))();
      return runner;
    };
  });
};

function follow(recorder, runner, isBailing) {
  const rows = new Map(); // A test that calls `done` twice is reported twice.
  let hasFailed = false;
  let isCutShort = false;
  for (const [event, outcome] of Object.entries(OUTCOMES)) {
    runner.on(event, recorder.guard((test) => {
      if (event === "fail") {
        hasFailed = true;
        isCutShort = isCutShort || isBailing || test.type !== "test"; // Such as a `before`.
      }
      const identity = test.id || test.__mocha_id__ || test;
      if (event === "fail" || !rows.has(identity)) {
        rows.set(identity, [test.file || "", test.titlePath().join(" > "), "", outcome]);
      }
    }));
  }
  runner.on("end", () => {
    const tests = [...rows.values()];
    recorder.finish({ tests, has_failed: hasFailed, is_cut_short: isCutShort });
  });
}
