# SPDX-License-Identifier: MIT
"""Bytes cross the caches, the DMA and the wire unchanged."""

import hashlib

import pytest

SIZE = 20_000_000
# A prime number of bytes, so that a stale buffer never holds what belongs there.
BLOCK = 999_983


def digest_of_stream(block):
    return hashlib.md5((block * (SIZE // BLOCK + 1))[:SIZE]).hexdigest()


def check_transfer(sender, receiver):
    """The board has no room for the whole, so the sender repeats a block of numbered lines."""
    block = "".join(f"{number}\n" for number in range(1, 160_000)).encode()[:BLOCK]
    assert sender.run(f"seq 159999 | head -c {BLOCK} >/tmp/block").exit == 0
    receiver.run("(nc -l -p 7000 | md5sum >/tmp/sum) & usleep 100000")
    copies, rest = divmod(SIZE, BLOCK)
    stream = f"cat {'/tmp/block ' * copies}; head -c {rest} /tmp/block"
    assert sender.run(f"({stream}) | nc {receiver.name} 7000; rm /tmp/block").output == ""
    received = receiver.run(
        "until [ -s /tmp/sum ]; do usleep 50000; done; cat /tmp/sum; rm /tmp/sum"
    )
    assert received.output.split()[0] == digest_of_stream(block)


@pytest.mark.parametrize(
    "booted", ["board", pytest.param("community_board", marks=pytest.mark.full)]
)
@pytest.mark.parametrize(("sender", "receiver"), [("peer", "board"), ("board", "peer")])
def test_20_mb_arrive_with_the_same_checksum(request, booted, sender, receiver):
    board = request.getfixturevalue(booted)
    ends = {"board": board, "peer": board.peer}
    check_transfer(ends[sender], ends[receiver])
