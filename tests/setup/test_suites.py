"""`init` finds the command that runs a project's tests, and never one that passes or hangs."""

import json

import pytest

from continuity_hooks.setup.suites import find_command

PYTEST = {"pytest.ini": "", "tests/test_a.py": ""}


def package(test=None, more=None, **fields):
    scripts = {**({"test": test} if test else {}), **(more or {})}
    return {"package.json": json.dumps({"scripts": scripts, **fields})}


def found_in(folder, files, project="."):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    root = folder / project
    paths = [str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()]
    return find_command(str(root), str(folder), paths)


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, ""),
        (package("jest"), "npm test"),
        ({"package.json": '\ufeff{\r\n"scripts": {"test": "jest"}}'}, "npm test"),
        ({"package.json": '{"scripts": []}'}, ""),
        ({"package.json": '{"scripts": {"test": null}}'}, ""),
        (package("jest") | {"pnpm-lock.yaml": ""}, "pnpm test"),
        (package("jest") | {"yarn.lock": ""}, "yarn test"),
        (package("jest") | {"bun.lock": ""}, "bun run test"),
        (package("jest", packageManager="yarn@4.1.0") | {"package-lock.json": ""}, "yarn test"),
        (package('echo "Error: no test specified" && exit 1'), ""),
        (package("echo 'no tests yet'"), ""),
        (package("exit 0", {"test:unit": "jest"}), "npm run test:unit"),
        (package("echo start && mocha"), "npm test"),
        (package("vitest run"), "npm test"),
        (package("vitest --run --coverage"), "npm test"),
        (package("vitest"), "CI=true npm test"),
        (package("tsc && vitest --config vitest.config.ts"), "CI=true npm test"),
        (package("npm run unit", {"unit": "vitest"}), "CI=true npm test"),
        (package("react-scripts test"), "CI=true npm test"),
        (package("jest --watchAll"), "npm test -- --watchAll=false"),
        (package("jest --watch") | {"yarn.lock": ""}, "yarn test --watch=false"),
        (package("jest --watchAll=false --watchman"), "npm test"),
        (package("ng test"), "npm test -- --watch=false"),
        (package("ng test --no-watch"), "npm test"),
        (package("karma start"), "npm test -- --single-run"),
        (package("vitest watch", {"test:ci": "vitest run"}), "npm run test:ci"),
        (package("node --test --watch"), ""),
        (package("mocha -w"), ""),
        (package("npm run w && npm test", {"w": "jest --watch"}), ""),
        (PYTEST | {"uv.lock": ""}, "uv run pytest"),
        (PYTEST | {".venv/bin/python": ""}, ".venv/bin/python -m pytest"),
        (PYTEST | {"poetry.lock": ""}, "poetry run pytest"),
        (
            PYTEST
            | {"uv.lock": "", "pyproject.toml": '[project.optional-dependencies]\nt = ["pytest"]'},
            "uv run --extra t pytest",
        ),
        ({"pyproject.toml": "[tool.pytest.ini_options]\n", "uv.lock": ""}, ""),
        ({"examples/test_a.py": ""}, ""),
        ({"Cargo.toml": "[package]\n"}, "cargo test"),
        ({"Cargo.toml": "[package]\n[workspace]\nmembers = ['a']\n"}, "cargo test --workspace"),
        ({"go.mod": "", "Makefile": "test:\n"}, "go test ./..."),
        ({"Makefile": "all:\r\ncheck test: all\r\n", "test_a.py": ""}, "make test"),
        ({"Makefile": ".PHONY: test\ntest := 1\ntest-all:\n"}, ""),
        (package("jest") | {"Cargo.toml": ""}, "npm test && cargo test"),
        (package("jest && cargo test") | {"Cargo.toml": ""}, "npm test"),
        (
            {"my api/go.mod": "", "web/Cargo.toml": "", "examples/go.mod": ""},
            "(cd 'my api' && go test ./...) && (cd web && cargo test)",
        ),
    ],
)
def test_the_command_for_each_kind_of_project(tmp_path, files, command):
    assert found_in(tmp_path, files).command == command


@pytest.mark.parametrize("program", ["python", "python3"])
def test_pytest_runs_under_the_python_that_is_there(tmp_path, monkeypatch, program):
    (tmp_path / program).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert found_in(tmp_path / "shop", {"test_a.py": ""}).command == f"{program} -m pytest"


def test_a_package_of_a_workspace_uses_its_manager(tmp_path):
    files = {"pnpm-lock.yaml": "", "apps/a/package.json": package("jest")["package.json"]}
    assert found_in(tmp_path, files, "apps/a").command == "pnpm test"


@pytest.mark.parametrize(
    ("files", "cause"),
    [(package("mocha --watch"), "would never end"), ({"package.json": "{,}"}, "not valid JSON")],
)
def test_a_script_that_is_passed_over_is_named(tmp_path, files, cause):
    (note,) = found_in(tmp_path, files).notes
    assert cause in note
