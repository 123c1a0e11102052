# SPDX-License-Identifier: MIT
"""Set-ups that no board is known to accept. The model passes their frames, and says so."""

NO_TABLES = "for word in 0 4 8 c; do devmem 0x1b04000$word 32 0; done; devmem 0x1b060000 32 0"
PING = ("--peer-exec", "ping -c 1 board")


def test_empty_vlan_and_interface_tables_are_a_hazard(booted):
    ended = booted("run", "--exec", NO_TABLES, *PING).passed()
    [finding] = ended.result["findings"]
    assert (finding["kind"], finding["severity"]) == ("no-vlan", "hazard")
    assert "Likely missing: a VLAN entry" in ended.stderr


def test_not_if_the_vlan_filter_is_off(booted):
    ended = booted("run", "--exec", f"devmem 0x1b804a00 32 0; {NO_TABLES}", *PING).passed()
    assert ended.result["findings"] == []
