# SPDX-License-Identifier: MIT
# For a driver's repository, as .github/workflows/emulator.yml. Set the repository variable
# RTL8196E_EMU to what pip should install, such as git+https://HOST/rtl8196e-emu.git@COMMIT.
name: Emulator

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Cycle counts depend on the cross compiler, and so on the release of Debian.
    container: debian:12
    timeout-minutes: 60
    env:
      # The folder with the driver's Makefile.
      DRIVER: driver
      RTL8196E_CACHE: /var/cache/rtl8196e-emu
      # work/kernel-* is what lets a changed driver build in seconds.
      CACHED: |
        /var/cache/rtl8196e-emu/products
        /var/cache/rtl8196e-emu/sources
        /var/cache/rtl8196e-emu/work/kernel-*
    steps:
      - name: Install the emulator
        id: install
        env:
          REQUIREMENT: ${{ vars.RTL8196E_EMU }}
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git python3-venv zstd
          python3 -m venv /opt/emulator
          /opt/emulator/bin/pip install pytest "$REQUIREMENT"
          echo /opt/emulator/bin >>"$GITHUB_PATH"
          /opt/emulator/bin/rtl8196e-emu build --list-packages |
            xargs apt-get install --yes --no-install-recommends
          key=$({
            /opt/emulator/bin/pip freeze | grep -i '^rtl8196e'
            dpkg-query --show gcc-12 gcc-12-mips-linux-gnu
          } | sha256sum | cut -c 1-16)
          echo "key=$key" >>"$GITHUB_OUTPUT"

      - uses: actions/checkout@v4

      - name: Restore the build
        id: cache
        uses: actions/cache/restore@v4
        with:
          path: ${{ env.CACHED }}
          key: rtl8196e-emu-${{ steps.install.outputs.key }}
          restore-keys: rtl8196e-emu-

      - name: Build the emulator and the guest
        run: rtl8196e-emu build && rtl8196e-emu clean

      # Ahead of the tests, so that a failing driver does not cost the next run a cold build.
      - name: Save the build
        if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ${{ env.CACHED }}
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Look for the driver's bugs
        run: rtl8196e-emu check --driver "$DRIVER" --junit check.xml

      - name: Run iperf both ways
        run: rtl8196e-emu bench --driver "$DRIVER" --min-mbit 50 --json bench.json

      - name: Run the driver's tests
        run: pytest --rtl8196e-driver="$DRIVER" --junitxml=junit.xml

      # A snapshot of your own images, added files or password is never in rtl8196e-failures/.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results
          path: |
            check.xml
            bench.json
            junit.xml
            rtl8196e-failures/
