// SPDX-License-Identifier: GPL-2.0-only
/* Statistics, ring sizes, the copy threshold and link settings. */
#include <linux/ethtool.h>
#include <linux/phy.h>

#include "rtl8196e.h"

struct rtl8196e_stat {
	const char *name;
	unsigned int offset;
};

#define RTL_COUNTER(field)	{ __stringify(field), offsetof(struct rtl8196e_counters, field) }

static const struct rtl8196e_stat rtl8196e_driver_stats[] = {
	RTL_COUNTER(interrupts),
	RTL_COUNTER(polls),
	RTL_COUNTER(rx_csum_offloaded),
	RTL_COUNTER(rx_csum_bad),
	RTL_COUNTER(rx_copied),
	RTL_COUNTER(rx_alloc_failures),
	RTL_COUNTER(rx_ring_runouts),
	RTL_COUNTER(rx_ring_drifts),
	RTL_COUNTER(tx_kicks),
	RTL_COUNTER(tx_chained),
	RTL_COUNTER(tx_ring_full),
	RTL_COUNTER(tx_map_failures),
	RTL_COUNTER(tx_timeouts),
};

/* The switch's own 32-bit counters for the interface's port. */
static const struct rtl8196e_stat rtl8196e_port_stats[] = {
	{ "port_rx_unicast", RTL_MIB_RX_UNICAST },
	{ "port_rx_multicast", RTL_MIB_RX_MULTICAST },
	{ "port_rx_broadcast", RTL_MIB_RX_BROADCAST },
	{ "port_rx_discards", RTL_MIB_RX_DISCARDS },
	{ "port_rx_drop_events", RTL_MIB_RX_DROP_EVENTS },
	{ "port_rx_fcs_errors", RTL_MIB_RX_FCS_ERRORS },
	{ "port_rx_jabbers", RTL_MIB_RX_JABBERS },
	{ "port_rx_pause", RTL_MIB_RX_PAUSE },
	{ "port_tx_unicast", RTL_MIB_TX_UNICAST },
	{ "port_tx_multicast", RTL_MIB_TX_MULTICAST },
	{ "port_tx_broadcast", RTL_MIB_TX_BROADCAST },
	{ "port_tx_discards", RTL_MIB_TX_DISCARDS },
	{ "port_tx_deferred", RTL_MIB_TX_DEFERRED },
	{ "port_tx_collisions", RTL_MIB_TX_COLLISIONS },
};

static int rtl8196e_get_sset_count(struct net_device *ndev, int set)
{
	if (set != ETH_SS_STATS)
		return -EOPNOTSUPP;

	return ARRAY_SIZE(rtl8196e_driver_stats) + ARRAY_SIZE(rtl8196e_port_stats);
}

static void rtl8196e_get_strings(struct net_device *ndev, u32 set, u8 *data)
{
	int i;

	if (set != ETH_SS_STATS)
		return;

	for (i = 0; i < ARRAY_SIZE(rtl8196e_driver_stats); i++)
		ethtool_puts(&data, rtl8196e_driver_stats[i].name);
	for (i = 0; i < ARRAY_SIZE(rtl8196e_port_stats); i++)
		ethtool_puts(&data, rtl8196e_port_stats[i].name);
}

static void rtl8196e_get_ethtool_stats(struct net_device *ndev, struct ethtool_stats *stats,
				       u64 *data)
{
	struct rtl8196e_priv *priv = netdev_priv(ndev);
	void *counters = &priv->counters;
	int i;

	for (i = 0; i < ARRAY_SIZE(rtl8196e_driver_stats); i++)
		*data++ = READ_ONCE(*(unsigned long *)(counters + rtl8196e_driver_stats[i].offset));
	for (i = 0; i < ARRAY_SIZE(rtl8196e_port_stats); i++)
		*data++ = rtl8196e_switch_counter(priv, priv->port, rtl8196e_port_stats[i].offset);
}

static void rtl8196e_get_ringparam(struct net_device *ndev, struct ethtool_ringparam *ring,
				   struct kernel_ethtool_ringparam *kernel_ring,
				   struct netlink_ext_ack *extack)
{
	struct rtl8196e_priv *priv = netdev_priv(ndev);

	ring->rx_max_pending = RTL_RING_MAX;
	ring->tx_max_pending = RTL_RING_MAX;
	ring->rx_pending = priv->rx_ring_size;
	ring->tx_pending = priv->tx_ring_size;
}

static int rtl8196e_set_ringparam(struct net_device *ndev, struct ethtool_ringparam *ring,
				  struct kernel_ethtool_ringparam *kernel_ring,
				  struct netlink_ext_ack *extack)
{
	if (ring->rx_pending < RTL_RING_MIN || ring->tx_pending < RTL_RING_MIN) {
		NL_SET_ERR_MSG_FMT_MOD(extack, "a ring needs at least %d entries", RTL_RING_MIN);
		return -EINVAL;
	}

	return rtl8196e_resize_rings(netdev_priv(ndev), ring->rx_pending, ring->tx_pending);
}

static int rtl8196e_get_tunable(struct net_device *ndev, const struct ethtool_tunable *tunable,
				void *data)
{
	struct rtl8196e_priv *priv = netdev_priv(ndev);

	if (tunable->id != ETHTOOL_RX_COPYBREAK)
		return -EOPNOTSUPP;

	*(u32 *)data = priv->rx_copybreak;
	return 0;
}

static int rtl8196e_set_tunable(struct net_device *ndev, const struct ethtool_tunable *tunable,
				const void *data)
{
	struct rtl8196e_priv *priv = netdev_priv(ndev);

	if (tunable->id != ETHTOOL_RX_COPYBREAK)
		return -EOPNOTSUPP;
	if (*(const u32 *)data > RTL_RX_MAX_FRAME)
		return -EINVAL;

	WRITE_ONCE(priv->rx_copybreak, *(const u32 *)data);
	return 0;
}

const struct ethtool_ops rtl8196e_ethtool_ops = {
	.get_link		= ethtool_op_get_link,
	.get_link_ksettings	= phy_ethtool_get_link_ksettings,
	.set_link_ksettings	= phy_ethtool_set_link_ksettings,
	.nway_reset		= phy_ethtool_nway_reset,
	.get_ts_info		= ethtool_op_get_ts_info,
	.get_sset_count		= rtl8196e_get_sset_count,
	.get_strings		= rtl8196e_get_strings,
	.get_ethtool_stats	= rtl8196e_get_ethtool_stats,
	.get_ringparam		= rtl8196e_get_ringparam,
	.set_ringparam		= rtl8196e_set_ringparam,
	.get_tunable		= rtl8196e_get_tunable,
	.set_tunable		= rtl8196e_set_tunable,
};
