# SPDX-License-Identifier: MIT
"""What the experiments turn: the driver's settings, and the parameters that their patches add."""

import hashlib
import itertools
import re
from dataclasses import dataclass

import pytest

from rtl8196e_emu.build import project_root

PATCHES = [
    word
    for name in ("tx", "rx")
    for word in ("--driver-patch", project_root() / f"experiments/patches/{name}-levers.patch")
]
LINES = 20_000
DIGEST = hashlib.md5("".join(f"{n + 1}\n" for n in range(LINES)).encode()).hexdigest()
COUNTERS = "ethtool -S eth0 && cd /sys/class/net/eth0/statistics && grep . ?x_packets ?x_errors"
LISTEN = "(nc -l -p 7100 | md5sum >/tmp/sum) & usleep 50000"
SUM = "until [ -s /tmp/sum ]; do usleep 20000; done; cat /tmp/sum; rm /tmp/sum"
COPY = "ethtool --set-tunable eth0 rx-copybreak"


def parameter(name, value):
    return f"echo {value} >/sys/module/rtl8196e_eth/parameters/{name}"


def lever(name, on, off):
    return parameter(name, on), parameter(name, off)


# How to turn each on and off. The short ring lets a new offset reach every buffer soon.
SETTINGS = {
    "none": ("true", "true"),
    "scatter-gather": ("ethtool -K eth0 sg on", "ethtool -K eth0 sg off"),
    "copy": (f"{COPY} 1536", f"{COPY} 0"),
    "copy-short": (f"{COPY} 128", f"{COPY} 0"),
    "no-offload": ("ethtool -K eth0 rx off", "ethtool -K eth0 rx on"),
}
PARAMETERS = {
    "none": ("ethtool -G eth0 rx 32", "true"),
    "kick": lever("tx_kick_every", 4, 1),
    "invalidate": lever("tx_invalidate", 1, 0),
    "weight-1": lever("napi_weight", 1, 64),
    "weight-128": lever("napi_weight", 128, 64),
    "uncached": lever("rx_uncached", 1, 0),
    "misaligned": lever("rx_offset", 0, 2),
}


@dataclass
class Trial:
    digests: list[str]
    rise: dict[str, int]


def try_each(emulator, levers, *options):
    """In one boot, TCP both ways with each lever. Any finding, even a hazard, fails."""
    script = ["--exec", f"seq {LINES} >/tmp/lines", "--peer-exec", f"seq {LINES} >/tmp/lines"]
    for on, off in levers.values():
        script += ["--exec", LISTEN, "--peer-exec", LISTEN, "--exec", f"{on} && {COUNTERS}"]
        script += ["--peer-exec", "nc board 7100 </tmp/lines", "--exec", SUM]
        script += ["--exec", "nc peer 7100 </tmp/lines", "--peer-exec", SUM]
        # Fragments come one at a time, unlike TCP's batches.
        script += ["--exec", "ping -c 2 -i 0.01 -s 29000 peer"]
        script += ["--exec", COUNTERS, "--exec", off]
    result = emulator("run", *options, *script).passed().result
    is_misaligned = any(PARAMETERS["misaligned"][0] in on for on, _ in levers.values())
    kinds = {each["kind"] for each in result["findings"]}
    assert kinds == ({"alignment-trap"} if is_misaligned else set())

    def outputs(command):
        texts = (each["output"] for each in result["commands"] if each["command"].endswith(command))
        return list(zip(texts, texts, strict=True))

    def counters(text):
        return {name: int(value) for name, value in re.findall(r"(\w+): ?(\d+)", text)}

    trials = {}
    for name, sums, (before, after) in zip(levers, outputs(SUM), outputs(COUNTERS), strict=True):
        rise = {key: value - counters(before)[key] for key, value in counters(after).items()}
        trials[name] = Trial([text.split()[0] for text in sums], rise)
    return trials


@pytest.fixture(scope="module")
def settings(emulator):
    return try_each(emulator, SETTINGS)


@pytest.fixture(scope="module")
def parameters(emulator):
    return try_each(emulator, PARAMETERS, *PATCHES)


def assert_intact(trials):
    for name, trial in trials.items():
        assert trial.digests == [DIGEST, DIGEST], name
        assert trial.rise["rx_errors"] == trial.rise["tx_errors"] == 0, name


def test_data_is_intact_with_every_lever(settings, parameters):
    assert_intact(settings)
    assert_intact(parameters)


def test_scatter_gather_chains_mbufs(settings):
    assert settings["none"].rise["tx_chained"] == 0
    assert settings["scatter-gather"].rise["tx_chained"] > 70


def test_frames_up_to_the_copybreak_are_copied(settings):
    none, short, every = (settings[name].rise for name in ("none", "copy-short", "copy"))
    assert none["rx_copied"] == 0
    assert 0 < short["rx_copied"] < short["rx_packets"] - 70
    assert every["rx_copied"] == every["rx_packets"]


def test_checksum_offload_turns_off(settings):
    assert settings["none"].rise["rx_csum_offloaded"] > 70
    assert settings["no-offload"].rise["rx_csum_offloaded"] == 0


def test_kicks_are_held_back(parameters):
    def kicks_per_frame(name):
        return parameters[name].rise["tx_kicks"] / parameters[name].rise["tx_packets"]

    assert kicks_per_frame("kick") < 0.8 * kicks_per_frame("none")


def test_the_weight_limits_a_poll(parameters):
    light, usual = parameters["weight-1"].rise, parameters["none"].rise
    assert light["polls"] >= light["rx_packets"]
    assert usual["polls"] < usual["rx_packets"]


def test_uncached_buffers_are_copied(parameters):
    assert parameters["uncached"].rise["rx_copied"] == parameters["uncached"].rise["rx_packets"]


def test_the_profile_shows_the_invalidate_and_the_unaligned_loads(emulator, tmp_path):
    arguments = "rtl8196e_eth.tx_invalidate=1 rtl8196e_eth.rx_offset=0"
    workload = ("--workload", "tcp-tx", "--seconds", 0.05)
    emulator("profile", *PATCHES, "--append", arguments, *workload, "--out", tmp_path).passed()
    stacks = "".join(path.read_text() for path in tmp_path.rglob("*.folded"))
    assert re.search(r"rtl8196e_tx_flush;.*rlx_dma_cache_wback_inv", stacks)
    assert not re.search(r"rtl8196e_tx_flush;.*rlx_dma_cache_wback\b", stacks)
    assert "do_ade" in stacks


@pytest.mark.full
@pytest.mark.parametrize("seed", [1, 2])
def test_the_levers_combine_under_an_adversary(emulator, seed):
    sending = [SETTINGS["scatter-gather"], PARAMETERS["kick"], PARAMETERS["invalidate"]]
    receiving = [SETTINGS["none"], SETTINGS["copy"], PARAMETERS["uncached"]]
    offsets = [SETTINGS["none"], PARAMETERS["misaligned"]]
    levers = {
        number: tuple(" && ".join(commands) for commands in zip(*sending, *chosen, strict=True))
        for number, chosen in enumerate(itertools.product(receiving, offsets))
    }
    assert_intact(try_each(emulator, levers, *PATCHES, "--adversarial", "--seed", seed))
