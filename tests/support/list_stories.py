"""Steps that the stories about task lists share."""

from support.repo import Repo


def owners(repo):
    return sorted(claim["owner"] for claim in repo.resume()["claims"])


def ready(repo):
    return [task["task"] for task in repo.continuity("next", "--format", "json").json["tasks"]]


def staged(repo, agent=None):
    repo.git("add", "-A")
    return repo.findings(agent=agent)


def dispatch(repo, task, name, *options):
    folder = repo.path.with_name(name)
    repo.continuity(
        "claim", task, "--agent", name, "--worktree", str(folder), *options, agent="lead"
    )
    return Repo(folder)


def with_remote(repo):
    server = Repo(repo.path.with_name("server.git"))
    repo.git("clone", "-q", "--bare", ".", server.path)
    repo.git("remote", "add", "origin", server.path)
    repo.git("push", "-q", "-u", "origin", "main")
    return server
