// SPDX-License-Identifier: GPL-2.0-only
/* The built-in PHYs. Each has its port's number as its address. */
#include <linux/bitfield.h>
#include <linux/iopoll.h>
#include <linux/phy.h>

#include "rtl8196e.h"

#define RTL_PHY_ID		0x001cc880

#define RTL_MDIO_POLL_US	20
#define RTL_MDIO_TIMEOUT_US	10000

static int rtl8196e_mdio_transfer(struct mii_bus *bus, int phy, int reg, u32 command)
{
	struct rtl8196e_priv *priv = bus->priv;
	u32 status;
	int err;

	writel(command | FIELD_PREP(RTL_MDCIOCR_PHY, phy) | FIELD_PREP(RTL_MDCIOCR_REG, reg),
	       priv->switch_regs + RTL_MDCIOCR);
	err = readl_poll_timeout(priv->switch_regs + RTL_MDCIOSR, status,
				 !(status & RTL_MDCIOSR_BUSY), RTL_MDIO_POLL_US,
				 RTL_MDIO_TIMEOUT_US);
	if (err)
		return err;

	return FIELD_GET(RTL_MDCIOSR_DATA, status);
}

static int rtl8196e_mdio_read(struct mii_bus *bus, int phy, int reg)
{
	return rtl8196e_mdio_transfer(bus, phy, reg, 0);
}

static int rtl8196e_mdio_write(struct mii_bus *bus, int phy, int reg, u16 value)
{
	int ret = rtl8196e_mdio_transfer(bus, phy, reg, RTL_MDCIOCR_WRITE | value);

	return min(ret, 0);
}

/* The port's MAC follows its PHY by itself, and the rings stay as they are. */
static void rtl8196e_link_changed(struct net_device *ndev)
{
	phy_print_status(ndev->phydev);
}

/* Unlike the generic driver, this one never powers the PHY down. That would
 * outlive a watchdog reset, and leave the boot loader's TFTP server without a link.
 */
static struct phy_driver rtl8196e_phy_driver = {
	PHY_ID_MATCH_EXACT(RTL_PHY_ID),
	.name	= "RTL8196E PHY",
	.resume	= genphy_resume,
};

static void rtl8196e_unregister_phy_driver(void *driver)
{
	phy_drivers_unregister(driver, 1);
}

int rtl8196e_phy_connect(struct rtl8196e_priv *priv)
{
	struct phy_device *phydev;
	struct mii_bus *bus;
	int err;

	err = phy_drivers_register(&rtl8196e_phy_driver, 1, THIS_MODULE) ?:
	      devm_add_action_or_reset(priv->dev, rtl8196e_unregister_phy_driver,
				       &rtl8196e_phy_driver);
	if (err)
		return err;

	bus = devm_mdiobus_alloc(priv->dev);
	if (!bus)
		return -ENOMEM;

	bus->name = KBUILD_MODNAME;
	snprintf(bus->id, sizeof(bus->id), "%s", dev_name(priv->dev));
	bus->parent = priv->dev;
	bus->priv = priv;
	bus->read = rtl8196e_mdio_read;
	bus->write = rtl8196e_mdio_write;
	bus->phy_mask = ~(u32)BIT(priv->port);
	bus->irq[priv->port] = PHY_MAC_INTERRUPT;
	err = devm_mdiobus_register(priv->dev, bus);
	if (err)
		return err;

	phydev = mdiobus_get_phy(bus, priv->port);
	if (!phydev)
		return -ENODEV;

	err = phy_connect_direct(priv->ndev, phydev, rtl8196e_link_changed,
				 PHY_INTERFACE_MODE_INTERNAL);
	if (err)
		return err;

	phy_support_sym_pause(phydev);
	return 0;
}
