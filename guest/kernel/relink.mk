# SPDX-License-Identifier: GPL-2.0-only
# Read after Linux's top Makefile, when only the driver's C files have changed.
# It spares the walk through every other folder, and modpost's extra link.
# vmlinux.a is a thin archive, so it already refers to the new objects.

.PHONY: relink
relink: private relink_flags := $(LDFLAGS_vmlinux)
relink: export LDFLAGS_vmlinux = $(relink_flags)
relink:
	$(Q)$(MAKE) $(build)=$(DRIVER_FOLDER) need-builtin=1
	$(Q)if [ $(DRIVER_FOLDER)/built-in.a -nt vmlinux ]; then rm -f vmlinux.unstripped; fi
	$(Q)$(MAKE) -f scripts/Makefile.vmlinux vmlinux
