# SPDX-License-Identifier: GPL-2.0-only
dtb-$(CONFIG_MACH_RTL8196E)	+= gateway.dtb
