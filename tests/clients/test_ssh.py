# SPDX-License-Identifier: MIT
"""The host's ssh, and the Dropbear of the community's v3.1.1."""

import os
import subprocess

import pytest

SKELETON = "5b9ca43:3-Main-SoC-Realtek-RTL8196E/{}/skeleton"
# Some copies of the repository lack this large file, which no boot needs.
OPTIONAL_FILE = "usr/bin/otbr-agent"
SSH = "ssh -F none -o UserKnownHostsFile=known -o StrictHostKeyChecking=no -o LogLevel=ERROR"
SSH += " -o IdentityAgent=none -p $RTL8196E_PORT_22"


def unpack(name, folder):
    command = ["git", "-C", os.environ["RTL8196E_FIRMWARE"], "archive", SKELETON.format(name)]
    archive = subprocess.check_output([*command, "--", ".", f":!{OPTIONAL_FILE}"])
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)


@pytest.mark.full
def test_ssh_logs_in_and_the_radio_bridge_and_button_work(emulator, firmware, tmp_path):
    unpack("33-Rootfs", tmp_path / "rootfs")
    unpack("34-Userdata", tmp_path / "userdata")
    # A static address, and an empty RSA key, spare most of a first boot.
    (tmp_path / "userdata/etc/eth0.bak").rename(tmp_path / "userdata/etc/eth0.conf")
    (tmp_path / "userdata/etc/dropbear/dropbear_rsa_host_key").touch()
    (tmp_path / "password").write_text("#!/bin/sh\necho root\n")
    (tmp_path / "password").chmod(0o755)
    login = f"SSH_ASKPASS=./password SSH_ASKPASS_REQUIRE=force {SSH} -o PubkeyAuthentication=no"
    ended = emulator(
        *("run", "--kernel", firmware.kernel(), "--rootfs", "rootfs", "--userdata", "userdata"),
        *("--forward", "22", "--forward", "8888", "--uart1", "pty", "--leds"),
        # Dropbear gave up on the empty key.
        *("--exec", "rm /etc/dropbear/dropbear_rsa_host_key; dropbear"),
        *("--host-exec", f"{login} root@127.0.0.1 'uname -r; echo $SSH_CLIENT'"),
        *("--host-exec", "echo to-radio | nc 127.0.0.1 $RTL8196E_PORT_8888 &"),
        *("--host-exec", "head -n 1 $RTL8196E_UART1"),
        *("--press-button", "1"),
        cwd=tmp_path,
    ).passed()
    _, ssh, _, radio = (command["output"] for command in ended.result["commands"])
    release, client = ssh.splitlines()
    assert release.startswith("6.18.24")
    assert client.startswith("192.168.1.2 ")
    assert radio == "to-radio\n"
    # The firmware blinks while the button is down.
    pressed_at = ended.result["totals"]["guest_seconds"] - 1
    assert any(change["guest_seconds"] > pressed_at for change in ended.result["leds"])
