# SPDX-License-Identifier: GPL-2.0-only
obj-y				+= power.o setup.o
obj-$(CONFIG_RTL8196E_IMEM)	+= imem.o
