"""Each real test runner names its tests, and runs as it does without us."""

import json
import os
import sys

import pytest
from real.tools import CACHE, fetch_once, from_conda_forge, from_npm, from_pypi

from continuity_hooks.core.runs import Counts

from support.recorded import Folder, rows

OLD_DEPENDENCIES = (
    *("attrs==22.2.0", "packaging==23.0", "importlib-metadata==4.13.0", "zipp==3.15.0"),
    *("typing-extensions==4.7.1", "pluggy==1.0.0", "iniconfig==2.0.0", "execnet==1.9.0"),
    *("pytest-forked==1.6.0", "coverage==6.5.0", "tomli==2.0.1"),
)
PYTHONS = [
    ("3.7.12", "pytest==6.2.5", "pytest-xdist==2.5.0", "pytest-cov==3.0.0", *OLD_DEPENDENCIES),
    ("3.13.5", "pytest==9.2.0", "pytest-xdist==3.9.0", "pytest-cov==7.0.0"),
]
NODES = ["24.16.0", "18.20.5"]
GO_VERSION = "1.26.3"
UV_VERSION = "0.13.15"

PYTHON_TESTS = """\
import unittest
from fares import FARE

class Fares(unittest.TestCase):
    def test_adult(self):
        assert FARE == 4
    def test_child(self):
        assert FARE == 2
    @unittest.skip("later")
    def test_dog(self):
        pass
"""
PYTHON_PROJECT = {"src/fares.py": "FARE = 4\n", "tests/test_fares.py": PYTHON_TESTS}
PYTHON_ROWS = [
    "tests/test_fares.py::Fares::test_adult passed",
    "tests/test_fares.py::Fares::test_child failed",
    "tests/test_fares.py::Fares::test_dog skipped",
]
JS_TESTS = """\
describe("fares", () => {
  it("adult", () => {});
  it("child", () => { throw new Error("wrong"); });
  it.skip("dog", () => {});
});
"""
NODE_IMPORT = 'const { describe, it } = require("node:test");\n'
JS_FILE = "test/fares.test.js"
JS_ROWS = [
    f"{JS_FILE}::fares > adult passed",
    f"{JS_FILE}::fares > child failed",
    f"{JS_FILE}::fares > dog skipped",
]
JS_RUNNERS = [
    ("jest@30.5.2", "jest", NODES[0]),
    ("jest@27.5.1", "jest", NODES[1]),
    ("vitest@5.1.2", "vitest run --globals", NODES[0]),
    ("vitest@3.2.4", "vitest run --globals", NODES[0]),
    ("vitest@1.6.1", "vitest run --globals", NODES[1]),
    ("mocha@12.0.3", "mocha", NODES[0]),
    ("mocha@9.2.2", "mocha", NODES[1]),
    ("", "node --test", NODES[0]),
    ("", "node --test", NODES[1]),
]
GO_TESTS = """\
package fares

import "testing"

func TestAdult(t *testing.T) { t.Log("unseen") }
func TestChild(t *testing.T) { t.Error("wrong") }
func TestDog(t *testing.T)   { t.Run("small", func(t *testing.T) { t.Skip() }) }
"""
RUST_LIBRARY = """\
/// ```
/// assert_eq!(bus_fares::fare(), 4);
/// ```
pub fn fare() -> u8 { 4 }

#[cfg(test)]
mod tests {
    #[test] fn adult() {}
    #[test] #[should_panic] fn negative() { panic!() }
    #[test] #[ignore = "later"] fn dog() {}
}
"""


@pytest.fixture
def project(tmp_path):
    return Folder(tmp_path / "a project")


@pytest.fixture
def use(monkeypatch):
    return lambda folder: monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


def python_with(version, *packages):
    """Returns the folder that holds the programs of a virtualenv with these packages."""
    python = from_conda_forge("python", version) / "python"
    folder = CACHE / f"python-{version}-{packages[0].replace('==', '-')}"
    script = f'"{python}" -m venv "$0" && "$0/bin/python" -m pip install "$@"'
    fetch_once(folder, ["sh", "-c", script, folder, *packages])
    return folder / "bin"


@pytest.fixture(params=PYTHONS, ids=lambda python: python[0])
def python(request, use):
    use(python_with(*request.param))


@pytest.mark.parametrize(
    "command",
    [
        "PYTHONPATH=src pytest -q",
        "PYTHONPATH=src python -m pytest -q -n 2 --tb=no -rN | tail -1",
        "PYTHONPATH=src python -m unittest discover -s tests",
        "PYTHONPATH=src pytest -q --cov",
        "make -s test",
    ],
)
def test_python_runners(project, python, command):
    project.write(PYTHON_PROJECT | {"Makefile": "test:\n\tPYTHONPATH=src pytest -q\n"})
    assert rows(project.record_and_compare(command)) == PYTHON_ROWS


def test_uv_run(project, use):
    use(from_pypi("uv", UV_VERSION))
    project.write(PYTHON_PROJECT)
    command = f"PYTHONPATH=src uv run --offline --no-project --python {sys.executable} -m pytest"
    assert rows(project.record(command)) == PYTHON_ROWS


@pytest.fixture(params=JS_RUNNERS, ids=lambda runner: f"{runner[0] or 'node'}-{runner[2]}")
def js_command(request, project, use):
    package, command, node = request.param
    use(from_conda_forge("nodejs", node))
    if package:
        use(from_npm(package, from_conda_forge("nodejs", NODES[0])))
    project.write({"package.json": "{}", JS_FILE: js_source(command, JS_TESTS)})
    return command


def js_source(command, tests):
    return NODE_IMPORT + tests if command.startswith("node") else tests


def test_node_runners(project, js_command):
    run = project.record_and_compare(js_command)
    assert rows(run) == JS_ROWS
    assert run.is_finished and run.has_runner_failed and not run.is_cut_short


def test_a_passing_node_run_has_not_failed(project, js_command):
    project.write({JS_FILE: js_source(js_command, 'it("adult", () => {});')})
    run = project.record(js_command)
    assert run.counts == Counts(passed=1) and not run.has_failed


def test_a_node_file_that_does_not_load_is_seen_behind_exit_0(project, js_command):
    project.write({JS_FILE: js_source(js_command, "it(")})
    run = project.record(f"{js_command} || true")
    assert run.status == 0 and run.has_failed
    assert run.broken_files == (JS_FILE,) or run.is_cut_short


def test_a_node_test_that_ends_the_process_earns_no_pass(project, js_command):
    project.write({JS_FILE: js_source(js_command, 'it("adult", () => { process.exit(0); });')})
    run = project.record(js_command)
    assert run.has_failed or run.counts == Counts()


def test_npm_workspaces_and_a_second_runner_add_up(project, use):
    node = from_conda_forge("nodejs", NODES[0])
    for folder in (node, from_npm("jest@30.5.2", node), os.path.dirname(sys.executable)):
        use(folder)
    files = {
        "Makefile": "test:\n\t-npm test --workspaces\n\tPYTHONPATH=src pytest tests\n",
        "package.json": '{"workspaces": ["api", "web"]}',
        "api/package.json": '{"name": "api", "scripts": {"test": "node --test"}}',
        "web/package.json": '{"name": "web", "scripts": {"test": "jest"}}',
        f"api/{JS_FILE}": NODE_IMPORT + JS_TESTS,
        f"web/{JS_FILE}": JS_TESTS,
    }
    run = project.write(PYTHON_PROJECT | files).record("make test")
    expected = [f"{package}/{row}" for package in ("api", "web") for row in JS_ROWS]
    assert rows(run) == sorted(expected + PYTHON_ROWS)
    assert run.runners == ("jest", "node", "pytest")


def test_a_script_that_sets_node_options(project, use):
    node = from_conda_forge("nodejs", NODES[0])
    use(node)
    use(from_npm("jest@30.5.2", node))
    script = "jest --passWithNoTests nothing && NODE_OPTIONS=--experimental-vm-modules jest"
    project.write({JS_FILE: JS_TESTS, "package.json": json.dumps({"scripts": {"test": script}})})
    run = project.record("npm test")
    assert rows(run) == JS_ROWS and run.is_finished


def test_node_with_its_permission_model_is_left_alone(project, use):
    use(from_conda_forge("nodejs", NODES[0]))
    assert project.write({"a.js": ""}).record_and_compare("node --permission a.js").status == 0


@pytest.mark.parametrize("reporter", ["json", "./reporter.mjs"])
def test_vitest_with_another_reporter(project, use, reporter):
    node = from_conda_forge("nodejs", NODES[0])
    use(node)
    use(from_npm("vitest@5.1.2", node))
    project.write({JS_FILE: JS_TESTS, "reporter.mjs": "export default class {}"})
    assert rows(project.record(f"vitest run --globals --reporter {reporter}")) == JS_ROWS


def test_mocha_in_parallel(project, use):
    node = from_conda_forge("nodejs", NODES[0])
    use(node)
    use(from_npm("mocha@12.0.3", node))
    assert rows(project.write({JS_FILE: JS_TESTS}).record("mocha --parallel --jobs 2")) == JS_ROWS


def test_a_mocha_test_that_passes_and_then_fails_is_one_failure(project, use):
    node = from_conda_forge("nodejs", NODES[0])
    use(node)
    use(from_npm("mocha@12.0.3", node))
    twice = 'it("pays", (done) => { done(); setImmediate(done); });\n'
    waits = 'it("waits", (done) => { setTimeout(done, 50); });\n'
    recorded = rows(project.write({JS_FILE: twice + waits}).record("mocha"))
    assert recorded == [f"{JS_FILE}::pays failed", f"{JS_FILE}::waits passed"]


@pytest.fixture
def go_project(project, use, monkeypatch):
    use(from_conda_forge("go-nocgo", GO_VERSION))
    monkeypatch.setenv("GOCACHE", str(CACHE / "go-cache"))
    return project.write({"go.mod": "module bus\n\ngo 1.21\n", "fares/fares_test.go": GO_TESTS})


@pytest.mark.parametrize("command", ["go test ./...", "go test -v $(go list ./...) | cat"])
def test_go(go_project, command):
    assert rows(go_project.record_and_compare(command)) == [
        "fares/fares_test.go::TestAdult passed",
        "fares/fares_test.go::TestChild failed",
        "fares/fares_test.go::TestDog passed",
        "fares/fares_test.go::TestDog/small skipped",
    ]


def test_go_keeps_the_names_of_a_cached_run(go_project):
    first, second = (go_project.record("go test -run Adult ./...") for _ in range(2))
    assert "(cached)" in go_project.output and first == second and not second.has_failed


def test_a_go_package_that_does_not_build_or_panics(go_project):
    go_project.write({"fares/fares_test.go": GO_TESTS.replace('t.Error("wrong")', "panic(1)")})
    run = go_project.record("go test ./...")
    assert run.is_cut_short and [case.name for case in run.failures] == ["TestChild"]
    go_project.write({"fares/fares.go": "package fares\n\nvar x int = nothing\n"})
    assert go_project.record("go test ./...").broken_files == ("fares/fares_test.go",)
    assert "undefined: nothing" in go_project.output


@pytest.fixture
def crate(project, monkeypatch):
    monkeypatch.setenv("PATH", str(from_conda_forge("rust", "1.96.0")), prepend=os.pathsep)
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["fares"]\nresolver = "2"\n',
        "fares/Cargo.toml": '[package]\nname = "bus-fares"\nversion = "0.1.0"\nedition = "2021"\n',
        "fares/src/lib.rs": RUST_LIBRARY,
        "fares/tests/child.rs": '#[test] fn child() { println!("test lie ... ok"); panic!() }',
    }
    return project.write(files)


@pytest.mark.parametrize("ending", ["", "| cat"])
def test_cargo(crate, ending):
    assert rows(crate.record_and_compare(f"cargo test --no-fail-fast {ending}")) == [
        "fares/src/lib.rs::fare (doctest) passed",
        "fares/src/lib.rs::tests::adult passed",
        "fares/src/lib.rs::tests::dog skipped",
        "fares/src/lib.rs::tests::negative passed",
        "fares/tests/child.rs::child failed",
    ]


def test_quiet_cargo_gives_counts_alone(crate):
    run = crate.record("cargo test -q --lib")
    assert (run.counts, run.tests, run.has_failed) == (Counts(2, 0, 1), None, False)


def test_a_rust_test_that_ends_the_process_earns_no_pass(crate):
    crate.write({"fares/tests/child.rs": "#[test] fn child() { std::process::exit(0) }"})
    run = crate.record("cargo test")
    assert run.status == 0 and run.has_failed


def test_cargo_goes_on_after_a_failing_target_when_asked(crate):
    assert crate.record("cargo test").is_cut_short
    run = crate.record("cargo test", CONTINUITY_RUN_ALL="1")
    assert "fares/src/lib.rs::fare (doctest) passed" in rows(run)
    assert run.has_failed and not run.is_cut_short
