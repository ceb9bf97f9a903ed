// Records `node --test`, from the events that the parent process emits on its stream.
"use strict";
const fs = require("fs");
const path = require("path");

module.exports = function install(recorder) {
  if (!process.execArgv.includes("--test") || process.env.NODE_TEST_CONTEXT) return;
  if (!recorder.start("node")) return;
  const events = new Events();
  const take = recorder.guard((type, data) => events.take(type, data));
  const { prototype } = require("stream").Readable;
  const { emit } = prototype;
  prototype.emit = function (type, ...values) {
    if (typeof type === "string" && type.startsWith("test:")) take(type, values[0]);
    return emit.call(this, type, ...values);
  };
  process.on("exit", recorder.guard((status) => {
    const hasFailed = Boolean(status || process.exitCode);
    recorder.finish({ tests: events.tests, broken_files: events.broken, has_failed: hasFailed });
  }));
};

class Events {
  constructor() {
    this.tests = [];
    this.broken = [];
    this.titles = [];
  }

  take(type, data) {
    if (type === "test:start") this.titles[data.nesting] = data.name;
    if (type !== "test:pass" && type !== "test:fail") return;
    const file = pathOf(data.file || "");
    const isSkipped = isSet(data.skip) || isSet(data.todo);
    const outcome = isSkipped ? "skipped" : type === "test:pass" ? "passed" : "failed";
    if (data.nesting === 0 && path.resolve(data.name) === file) {
      this.takeFile(file, outcome);
    } else if (!data.details || data.details.type !== "suite" || isSkipped) {
      const name = [...this.titles.slice(0, data.nesting), data.name].join(" > ");
      this.tests.push([file, name, "", outcome]);
    }
  }

  /** Node reports a file with no tests as one test. Only a script of bare assertions is one. */
  takeFile(file, outcome) {
    const source = fs.readFileSync(file, "latin1");
    if (/assert|throw|require|import/.test(source) && !source.includes("node:test")) {
      this.tests.push([file, "", "", outcome]);
    } else if (outcome === "failed") {
      this.broken.push(file);
    }
  }
}

function isSet(mark) {
  return mark !== undefined && mark !== false;
}

function pathOf(file) {
  return file.startsWith("file:") ? require("url").fileURLToPath(file) : file;
}
