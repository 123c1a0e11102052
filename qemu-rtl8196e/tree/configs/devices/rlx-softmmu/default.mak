# SPDX-License-Identifier: GPL-2.0-or-later
CONFIG_RTL8196E=y
