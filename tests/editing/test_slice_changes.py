"""Files Changed, of slices that are built side by side."""

from support import PROGRESS

PLAN = (
    "# Phase 3\n## Slice 1: Ramps\n- `BE` Lower\n- Oil\n- Test\n"
    "## Slice 2: Signs\n- `FE` Paint\n- Dry\n- Hang\n"
)
WORK = (("3.1", "BE", "ramp.ts"), ("3.2", "FE", "sign.ts"))


def closed_with_files(repo, address):
    for item in (f"{address}.2", f"{address}.3", address):
        repo.continuity("done", item, agent="lead")
    repo.bypass("lead")
    text = repo.read(f"{PROGRESS}/slices/phase-03-slice-0{address[-1]}.md")
    return text.partition("## Files Changed\n")[2]


def test_each_slice_lists_its_own_files_after_the_claims_have_ended(plain):
    plain.write("../plan.md", PLAN)
    plain.continuity("plan", "../plan.md", "--commit", agent="lead")
    for address, tag, path in WORK:
        plain.continuity("claim", f"{address}.{tag}", "--files", path, "--commit", agent="lead")
    for address, tag, path in WORK:
        plain.write(path, "")
        plain.continuity("done", f"{address}.{tag}", agent=tag)
        plain.bypass(tag)
    assert closed_with_files(plain, "3.1") == "- `ramp.ts`\n"
    assert closed_with_files(plain, "3.2") == "- `sign.ts`\n"
