"""Makes a second checkout of what is staged, which shares nothing writable with the first."""

from continuity_hooks.git.objects import LINK, SUBMODULE
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository


def check_out_staged(repo: Repository, folder: str) -> None:
    """Fills a new folder with the staged files, and with a clone for the tests that ask git."""
    whole = repo.whole
    outside = Git("/")
    outside.environment = repo.environment_for_commands()
    outside.run("clone", "-q", "--shared", "--no-checkout", "--origin=origin", repo.top, folder)
    clone = Git(folder)
    clone.environment = outside.environment
    clone.run("config", "--remove-section", "remote.origin")  # Or a test could push to it.
    index = whole.git.run("ls-files", "--stage", "-z")
    clone.run("update-index", "-z", "--index-info", stdin=index)
    whole.git.run("checkout-index", "--all", f"--prefix={folder}/")


def paths_beside_the_index(repo: Repository) -> list[str]:
    """Returns the ignored files and folders, and the submodules, as paths from the top."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory", "-z")
    ignored = [path.rstrip("/") for path in repo.whole.git.fields("ls-files", *options)]
    return ignored + _staged_with_mode(repo, SUBMODULE)


def staged_links(repo: Repository) -> list[str]:
    return _staged_with_mode(repo, LINK)


def staged_files_with(repo: Repository, text: str) -> list[str]:
    """Returns the staged text files that hold some text, as paths from the top."""
    return repo.whole.git.fields("grep", "--cached", "-IFlz", "-e", text, allow=(1,))


def _staged_with_mode(repo: Repository, mode: str) -> list[str]:
    rows = repo.whole.git.fields("ls-files", "--stage", "-z")
    return [row.partition("\t")[2] for row in rows if row.startswith(mode)]
