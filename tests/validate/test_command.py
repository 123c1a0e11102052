# SPDX-License-Identifier: MIT
"""`validate` as a user without the firmware meets it."""

import json
import subprocess
from pathlib import Path

import pytest

from rtl8196e_emu.tools.validate.firmware import VARIABLE, extract_kernel
from rtl8196e_emu.tools.validate.rows import Release

SAMPLE = Path(__file__).with_name("samples") / "validation-v1.json"
QUICK_ROW = ("--row", "dcache-conflict-penalty")


@pytest.fixture(scope="module")
def validate(emulator, tmp_path_factory):
    def run(*arguments, repository="", **options):
        return type(emulator)(tmp_path_factory, **{VARIABLE: str(repository)})(
            "validate", *arguments, **options
        )

    return run


@pytest.fixture(scope="module")
def everything(validate):
    return validate()


@pytest.fixture
def repository(tmp_path):
    def git(*arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
        command = ["git", "-C", tmp_path / "clone", *identity, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    (tmp_path / "clone").mkdir()
    (tmp_path / "clone/kernel.img").write_bytes(b"\0\r\nfirst")
    git("init")
    git("add", ".")
    git("commit", "--no-gpg-sign", "-m", "First")
    (tmp_path / "clone/kernel.img").write_bytes(b"edited")
    return tmp_path / "clone", git("rev-parse", "HEAD")


def test_every_probe_agrees_with_silicon(everything):
    probes = [row for row in everything.result["rows"] if row["kind"] == "probe"]
    assert len(probes) == 11
    assert {row["status"] for row in probes} == {"ok"}
    conflicts = [row for row in probes if row["id"].endswith("-penalty")]
    assert [abs(row["error_percent"]) <= 10 for row in conflicts] == [True] * 3


def test_rows_that_cannot_run_are_listed_with_the_reason(everything):
    skipped = [row for row in everything.result["rows"] if row["kind"] != "probe"]
    assert len(skipped) == 14
    listing = everything.stdout.partition(f"Skipped: set {VARIABLE}")[2]
    for row in skipped:
        assert (row["status"], row["model"], row["error_percent"]) == ("skipped", None, None)
        assert row["id"] in listing
    assert everything.result["throughput"]["all"] is None
    assert everything.status == 1, "what was not measured has not passed"


def test_the_table_has_model_silicon_error_and_source(everything):
    row = everything.result["rows"][0]
    line = next(line for line in everything.stdout.splitlines() if row["id"] in line)
    *_, model, _, silicon, unit, error, source = (cell.strip() for cell in line.split("|")[:-1])
    assert (silicon, unit) == ("200", "ns")
    assert float(model) == pytest.approx(row["model"], abs=0.06)
    assert float(error.rstrip("%")) == pytest.approx((row["model"] - 200) / 2, abs=0.06)
    assert f"{source}: https://github.com/jnilo1/" in everything.stdout


def test_a_row_is_the_same_alone_and_on_standard_output(validate, everything):
    alone = validate(*QUICK_ROW, "--jobs", 1, "--json", "-", result=False).passed()
    [row] = json.loads(alone.stdout)["rows"]
    assert row in everything.result["rows"]


def test_only_strict_fails_on_a_miss(validate):
    slow = (*QUICK_ROW, "--set", "bus.read_ns=200")
    assert validate(*slow).passed().result["rows"][0]["status"] == "missed"
    strict = validate(*slow, "--row", "perf-r0-tx", "--strict")
    assert strict.status == 1
    assert "dcache-conflict-penalty missed, perf-r0-tx skipped" in strict.stderr
    assert strict.result["parameters"]["bus.read_ns"] == 200


def test_the_result_keeps_the_fields_of_version_1(everything):
    sample = json.loads(SAMPLE.read_text())
    assert everything.result.keys() >= sample.keys()
    assert everything.result["rows"][0].keys() >= sample["rows"][0].keys()


def test_a_repository_without_the_release_skips_its_rows(validate, repository):
    ended = validate("--row", "k510-legacy-tx", repository=repository[0])
    [row] = ended.result["rows"]
    assert (ended.status, row["status"]) == (1, "skipped")
    assert "lacks v1.0.0's kernel" in row["reason"]


def test_an_image_comes_from_its_commit(repository, tmp_path):
    folder, commit = repository
    copy = extract_kernel(folder, Release("v0", commit, "kernel.img"), tmp_path)
    assert copy.read_bytes() == b"\0\r\nfirst"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--row", "perf-r0-txx"], "did you mean perf-r0-tx?"),
        (["--seconds", "0.2"], "--seconds"),
        (["--set", "bus.read=1"], "unknown parameter"),
        (["--json", "/absent/result.json"], "does not exist"),
        ([], f"{VARIABLE}=/absent is no usable git repository"),
    ],
)
def test_bad_input_is_named(validate, arguments, complaint):
    repository = "" if arguments else "/absent"
    finished = validate(*arguments, repository=repository, result=False)
    assert finished.status == 2
    assert complaint in finished.stderr


def test_faults_in_a_configuration_are_refused(unbuilt, tmp_path):
    (tmp_path / "a.toml").write_text('[[fault]]\nkind = "loss"')
    ended = unbuilt("validate", "--row", "probe", "--config", tmp_path / "a.toml")
    assert ended.status == 2
    assert "--config has faults" in ended.stderr
