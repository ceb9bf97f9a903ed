// Records jest, from the results that its `runCLI` returns.
"use strict";

const OUTCOMES = { passed: "passed", failed: "failed" };

module.exports = function install(recorder) {
  recorder.onLoad(/[\\/]@jest[\\/]core[\\/]build[\\/](index|jest)\.js$/, (core) => {
    const { runCLI } = core.exports;
    if (typeof runCLI !== "function") return;
    // The export is a getter that cannot be redefined, so the exports are copied.
    const properties = Object.getOwnPropertyDescriptors(core.exports);
    properties.runCLI = { enumerable: true, value: recorded(recorder, runCLI) };
    core.exports = Object.defineProperties({}, properties);
  });
};

function recorded(recorder, runCLI) {
  return async function (options, ...others) {
    const { listTests, showConfig, clearCache } = options || {};
    if (listTests || showConfig || clearCache || !recorder.start("jest")) {
      return runCLI.call(this, options, ...others);
    }
    const chosen = recorder.runsAll ? { ...options, bail: 0 } : options;
    const outcome = await runCLI.call(this, chosen, ...others);
    recorder.guard(() => recorder.finish(describe(outcome.results)))();
    return outcome;
  };
}

function describe(results) {
  const tests = [];
  const broken = [];
  for (const { testFilePath: file, testResults, testExecError } of results.testResults) {
    if (testExecError && !testResults.length) broken.push(file);
    for (const { ancestorTitles, title, status } of testResults) {
      tests.push([file, [...ancestorTitles, title].join(" > "), "", OUTCOMES[status] || "skipped"]);
    }
  }
  return {
    tests,
    broken_files: broken,
    has_failed: !results.success,
    is_cut_short: results.testResults.length < results.numTotalTestSuites,
  };
}
