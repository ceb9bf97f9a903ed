"""The frozen samples of what a run touched, and of the trailer that carries a proof."""

from support import CONFIG, FARES, FORM
from support.paths import FIXTURES

TOUCHED = "f65254460f895ffc85a536866ce17edff669eb41d6f2d71794eae8533255e018.json"
SAMPLES_DIGEST = "e3c5e44e0a487055e8a4bc272c4288f8385ed3f9"


def test_what_an_earlier_release_saw_a_run_touch_is_the_commands_own(quiet):
    quiet.continuity("init", "--no-install", "--verify", 'sh -c "$MEANWHILE"')
    quiet.bypass()
    sample = (FIXTURES / "v2/touched.json").read_bytes()
    quiet.write(f".git/continuity/touched/{TOUCHED}", sample)
    quiet.continuity("verify", env={"MEANWHILE": f"touch report.xml {FORM}"})


def test_the_trailer_is_a_pass_for_its_content_and_no_other(quiet):
    quiet.append(CONFIG, "[verify]\nrequire_green = true\n")
    quiet.bypass("lead")
    quiet.append(FARES)
    quiet.continuity("refresh")
    digest = quiet.read("ops/STATE.md").partition('state_content: "')[2].partition('"')[0]
    quiet.git("restore", "ops/STATE.md")
    sample = (FIXTURES / "v2/history/verified-message.txt").read_text()

    quiet.commit(sample.replace(SAMPLES_DIGEST, digest[::-1]), "--no-verify")
    assert quiet.findings("--range", "main~..main") == ["error baseline-not-green STATE.md"]
    quiet.commit(sample.replace(SAMPLES_DIGEST, digest), "--no-verify", "--amend")
    assert quiet.findings("--range", "main~..main") == []
