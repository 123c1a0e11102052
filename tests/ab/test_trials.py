# SPDX-License-Identifier: MIT
"""`ab` with its defaults, over many real links of one source and of one that is 1% slower."""

import json
import math
import pickle
import random
import statistics
from pathlib import Path

import pytest

from rtl8196e_emu.build import KernelVariant, ensure_built
from rtl8196e_emu.cli import main
from rtl8196e_emu.tools.ab import campaign
from rtl8196e_emu.tools.compare.intervals import margin_of_difference

pytestmark = pytest.mark.full

TRIALS = 20
OFFSETS = random.Random(0).sample(range(4, 8192, 4), TRIALS)
SLOW_LOOP = Path(__file__).with_name("slow-loop.patch")


def remembering(sample, folder):
    """A run repeats exactly, so the trials that share a kernel can share its runs."""

    def remembered(side, workload, *kernel_and_seed, **options):
        path = folder / f"{side.plan.settings.kernel.digest}{kernel_and_seed[1:]}"
        if not path.exists():
            path.write_bytes(pickle.dumps(sample(side, workload, *kernel_and_seed, **options)))
        return pickle.loads(path.read_bytes())

    return remembered


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    """The verdicts on each plain link against the next one, and against the next slow one."""
    folder = tmp_path_factory.mktemp("trials")
    plain, slow = (
        [
            ensure_built(KernelVariant(driver_patches=patches, layout_offset=offset)).kernel
            for offset in OFFSETS
        ]
        for patches in ((), (SLOW_LOOP,))
    )

    def verdict(a, b):
        result = folder / "result.json"
        assert main(["ab", str(a), str(b), "--workload", "tcp-tx", "--json", str(result)]) == 0
        return json.loads(result.read_text())["ab"][0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("signal.signal", lambda *_: None)
        for name in ("as_linked", "relinked"):
            patch.setattr(campaign, name, remembering(getattr(campaign, name), folder))
        both = [
            (verdict(plain[n - 1], plain[n]), verdict(plain[n - 1], slow[n])) for n in range(TRIALS)
        ]
    return tuple(zip(*both, strict=True))


def summary(verdicts):
    changes, runs = (
        [each["change_percent"] for each in verdicts],
        [len(each["a"]["values"]) for each in verdicts],
    )
    print(f"{statistics.fmean(changes):+.2f}% ({min(changes):+.2f} to {max(changes):+.2f})", runs)
    names = [each["verdict"] for each in verdicts]
    print({name: names.count(name) for name in set(names)})
    return names


def test_another_link_of_one_source_seldom_counts_as_a_change(trials):
    names = summary(trials[0])
    assert names.count("faster") + names.count("slower") <= 2


def test_a_loss_of_one_percent_is_nearly_always_found(trials):
    assert summary(trials[1]).count("slower") >= 18


def test_the_estimate_agrees_with_the_mean_of_real_links(trials):
    a, b = ([each[side]["as_linked"] for each in trials[1]] for side in "ab")
    scale = 100 / statistics.fmean(a)
    change, margin = scale * statistics.fmean(b) - 100, scale * margin_of_difference(a, b)
    estimate = statistics.fmean(each["change_percent"] for each in trials[1])
    drawn = statistics.fmean(each["a"]["mean"] for each in trials[1])
    print(f"real links {change:+.2f}% ±{margin:.2f}, estimate {estimate:+.2f}%")
    print(
        f"A: real links {100 / scale:.2f}, deviation {statistics.stdev(a):.2f}; drawn {drawn:.2f}"
    )
    assert math.isclose(estimate, change, abs_tol=margin)
