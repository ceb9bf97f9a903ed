"""One member of the team, in its checkout."""

import os
import re
import shlex
from pathlib import Path

from support import Repo

# Whatever anyone saves holds a word of its own, such as `said42x`, so that it can be looked for.
_TEXT = re.compile(r"said\d+x")
_CONFLICT_MARKER = re.compile(r"(?m)^(<{7}|={7}|>{7})( .*)?\n")
BOOKKEEPING = (".memory/", "ops/", ".continuity/", "specs/", "TODO.md")


def texts_in(content):
    return set(_TEXT.findall(content))


class Member(Repo):
    def __init__(self, name, path, log):
        super().__init__(path)
        self.name = name
        self.log = log
        self.variables = {}
        self.branch = None  # None between two pieces of work.
        self.task = None  # The title of the task that it has claimed.
        self.is_done = False
        self.own_files = []
        self.code_commits = []
        self.texts = set()  # All that its working files must still hold.
        self.last_asked_about = None  # Its files, when its baseline was last checked.

    def run(self, *command, env=None, **options):
        self.log.append(f"    {self.name}$ {shlex.join(command)}")
        return super().run(*command, env=self.variables | (env or {}), **options)

    def continuity(self, *arguments, env=None, **options):
        self.log.append(f"    {self.name}$ continuity {shlex.join(arguments)}")
        return super().continuity(*arguments, env=self.variables | (env or {}), **options)

    def write(self, path, content, executable=False):
        self.log.append(f"    {self.name} saves {path}")
        super().write(path, content, executable)

    def ask(self, *arguments):
        """Git's answer to a question, which is left out of the log."""
        return Repo(self.path).git(*arguments).stdout

    def has(self, commit):
        question = ("merge-base", "--is-ancestor", commit, "HEAD")
        return Repo(self.path).git(*question, status=None).status == 0

    def is_dirty(self):
        return bool(self.ask("status", "--porcelain"))

    def git_folder(self):
        dot_git = self.path / ".git"
        if dot_git.is_dir():
            return dot_git
        return Path(dot_git.read_text().removeprefix("gitdir:").strip())

    def is_merging(self):
        return (self.git_folder() / "MERGE_HEAD").exists()

    def is_rebasing(self):
        return (self.git_folder() / "rebase-merge").exists()

    def working_files(self):
        found = {}
        for folder, folders, names in os.walk(self.path):
            if ".git" in folders:
                folders.remove(".git")
            prefix = f"{folder}/".removeprefix(f"{self.path}/")
            for name in names:
                with open(f"{folder}/{name}") as file:
                    found[prefix + name] = file.read()
        return found

    def texts_on_disk(self):
        return texts_in("\n".join(self.working_files().values()))

    def texts_at(self, *revisions):
        search = ("grep", "-h", "said", *revisions)
        return texts_in(Repo(self.path).git(*search, status=None).stdout)

    def conflicts(self):
        return self.ask("diff", "--name-only", "--diff-filter=U").split()

    def keep_both_sides(self, paths):
        for path in paths:
            self.write(path, _CONFLICT_MARKER.sub("", self.read(path)))
        self.git("add", *paths)
