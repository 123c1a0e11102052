# SPDX-License-Identifier: GPL-2.0-only
# Read after Linux's top Makefile, when only the driver's C files or the layout have changed.
# It spares the walk through every other folder, and modpost's extra link.
# vmlinux.a is a thin archive, so it already refers to the new objects.

relink_inputs := $(DRIVER_FOLDER)/built-in.a net/layout-pad.o $(KBUILD_LDS)

.PHONY: relink
relink: private relink_flags := $(LDFLAGS_vmlinux)
relink: export LDFLAGS_vmlinux = $(relink_flags)
relink:
	$(Q)$(MAKE) $(build)=$(DRIVER_FOLDER) need-builtin=1
	$(Q)$(MAKE) $(build)=net need-builtin=1 net/layout-pad.o
	$(Q)$(MAKE) $(build)=$(patsubst %/,%,$(dir $(KBUILD_LDS))) $(KBUILD_LDS)
	$(Q)if [ "$$(find $(relink_inputs) -newer vmlinux)" ]; then rm -f vmlinux.unstripped; fi
	$(Q)$(MAKE) -f scripts/Makefile.vmlinux vmlinux
