"""A real Gitea on the loopback address, with one private repository, and a stand-in runner."""

import base64
import contextlib
import json
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from real.tools import from_conda_forge

from support import Repo

VERSION = "1.25.5"
OWNER = "lead"
PROJECT = f"/repos/{OWNER}/ferry"
CHECK = "continuity / continuity (pull_request)"
_PASSWORD = "scratch-password-1"
_PATIENCE_SECONDS = 60
_SETTINGS = """\
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
; Every call logs in, and the usual hash would take most of the run.
PASSWORD_HASH_ALGO = pbkdf2$100$32
[cron.update_checker]
ENABLED = false
"""


class Answer(NamedTuple):
    status: int
    body: Any


@contextlib.contextmanager
def running_gitea(clones):
    """Not under pytest's folder or the checkout, which the account `nobody` may not enter."""
    programs = from_conda_forge("gitea", VERSION)
    with tempfile.TemporaryDirectory(prefix="gitea-") as name:
        folder = Path(name)
        port = _free_port()
        (folder / "app.ini").write_text(_SETTINGS.format(port=port))
        program = shutil.copy(programs / "gitea", folder)
        command = [program, "--work-path", folder, "--config", folder / "app.ini"]
        options = _process_options(folder)
        owner = ["--username", OWNER, "--password", _PASSWORD, "--email", "lead@example.invalid"]
        add_owner = ["admin", "user", "create", "--admin", "--must-change-password=false", *owner]
        for step in (["migrate"], add_owner):
            done = subprocess.run([*command, *step], capture_output=True, text=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr
        with open(folder / "log", "wb") as log:
            server = subprocess.Popen([*command, "web"], stdout=log, stderr=log, **options)
        try:
            wait_for("Gitea to start", lambda: _is_listening(server, port, folder / "log"))
            yield Gitea(f"127.0.0.1:{port}", clones)
        finally:
            server.terminate()
            server.wait()
            shutil.copy(folder / "log", clones / "gitea.log")


def _process_options(folder):
    """Gitea refuses to run as root."""
    account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
    environment = {"HOME": str(folder), "USER": account.pw_name, "PATH": os.environ["PATH"]}
    options = {"cwd": folder, "env": environment}
    if os.getuid() == 0:
        for path in (folder, *folder.iterdir()):
            os.chown(path, account.pw_uid, account.pw_gid)
        options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    return options


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        _, port = probe.getsockname()
    return port


def _is_listening(server, port, log):
    assert server.poll() is None, log.read_text()
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(what, attempt):
    """Gitea does much of its work in queues."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if result := attempt():
            return result
        time.sleep(0.2)
    pytest.fail(f"gave up waiting for {what}")


class Gitea:
    def __init__(self, host, clones):
        self._host = host
        self._clones = clones
        self._web = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.api("POST", "/user/repos", name="ferry", default_branch="main", private=True)

    def ask(self, method, path, user=OWNER, **fields):
        login = base64.b64encode(f"{user}:{_PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        data = None if method == "GET" else json.dumps(fields).encode()
        url = f"http://{self._host}/api/v1{path}"
        try:
            response = self._web.open(urllib.request.Request(url, data, headers, method=method))
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return Answer(response.status, json.loads(response.read() or "null"))

    def api(self, method, path, user=OWNER, **fields):
        answer = self.ask(method, path, user, **fields)
        assert answer.status < 300, answer
        return answer.body

    def url(self, user, owner=OWNER):
        return f"http://{user}:{_PASSWORD}@{self._host}/{owner}/ferry.git"

    def add_user(self, name, permission):
        account = {"username": name, "email": f"{name}@example.invalid", "password": _PASSWORD}
        self.api("POST", "/admin/users", must_change_password=False, **account)
        self.api("PUT", f"{PROJECT}/collaborators/{name}", permission=permission)

    def clone(self, user, *options, owner=OWNER):
        repo = Repo(tempfile.mkdtemp(prefix=f"{user}-", dir=self._clones))
        repo.git("clone", "-q", *options, self.url(user, owner), ".")
        return repo

    def protect(self):
        """As the guide says."""
        rules = f"{PROJECT}/branch_protections"
        required = {"enable_status_check": True, "status_check_contexts": [CHECK]}
        self.api("POST", rules, rule_name="main", block_admin_merge_override=True, **required)
        self.api("POST", rules, rule_name="continuity/claims", enable_push=True)

    def open_request(self, head, user=OWNER):
        def attempt():
            answer = self.ask("POST", f"{PROJECT}/pulls", user, head=head, base="main", title=head)
            assert answer.status in (201, 404), answer  # It may not have seen the push yet.
            return answer.body.get("number")

        return wait_for(f"the branch {head}", attempt)

    def run_job(self, number):
        """Takes the place of a runner: judges the request, and posts the verdict as its check."""
        request = self.api("GET", f"{PROJECT}/pulls/{number}")
        tip = request["head"]["sha"]
        statuses = f"{PROJECT}/statuses/{tip}"

        def is_queued():
            return CHECK in [status["context"] for status in self.api("GET", statuses)]

        wait_for("Gitea to queue the job that `init --ci gitea` wrote", is_queued)
        ref = f"refs/pull/{number}/head"
        result = self._judge("pull_request", {"pull_request": request}, ref, tip)
        state = "success" if result.status == 0 else "failure"
        self.api("POST", statuses, context=CHECK, state=state)
        return result

    def run_push_job(self, before, after):
        ref = "refs/heads/main"
        return self._judge("push", {"ref": ref, "before": before, "after": after}, ref, after)

    def _judge(self, kind, event, ref, commit):
        """As the job's checkout does: every branch, a detached HEAD, and no login left behind."""
        runner = Repo.create(Path(tempfile.mkdtemp(dir=self._clones)) / "runner")
        runner.git("remote", "add", "origin", f"http://{self._host}/{OWNER}/ferry")
        runner.git("fetch", "-q", self.url(OWNER), "+refs/heads/*:refs/remotes/origin/*", ref)
        runner.git("switch", "-q", "--detach", commit)
        event_path = runner.path.with_name("event.json")
        event_path.write_text(json.dumps({"repository": self.api("GET", PROJECT), **event}))
        variables = dict.fromkeys(("CI", "GITEA_ACTIONS", "GITHUB_ACTIONS"), "true")
        variables |= {"GITHUB_EVENT_NAME": kind, "GITHUB_EVENT_PATH": str(event_path)}
        variables |= {"GITHUB_REF": ref, "GITHUB_SHA": commit}
        return runner.continuity("check", "--ci", env=variables, status=None)

    def merge(self, number, style):
        def attempt():
            self.api("GET", f"{PROJECT}/pulls/{number}")  # Restarts a conflict check that stalled.
            answer = self.ask("POST", f"{PROJECT}/pulls/{number}/merge", Do=style)
            return None if "try again later" in str(answer.body) else answer

        return wait_for(f"request {number} to be free of conflicts", attempt)
