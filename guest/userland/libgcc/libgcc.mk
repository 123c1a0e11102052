# SPDX-License-Identifier: GPL-2.0-only

CC := rlx-gcc
CFLAGS := -O2 -fbuilding-libgcc -Igenerated -Iinclude -Ilibgcc -Ilibgcc/config/mips

INTEGER := muldi3 negdi2 lshrdi3 ashldi3 ashrdi3 cmpdi2 ucmpdi2 \
	divdi3 moddi3 divmoddi4 udivdi3 umoddi3 udivmoddi4 \
	clz clzsi2 clzdi2 ctzsi2 ctzdi2 ffssi2 ffsdi2 bswapsi2 bswapdi2 \
	popcount_tab popcountsi2 popcountdi2 paritysi2 paritydi2

FLOAT := extendsfdf2 truncdfsf2 $(foreach f,sf df, \
	add$(f)3 sub$(f)3 mul$(f)3 div$(f)3 neg$(f)2 eq$(f)2 ge$(f)2 le$(f)2 unord$(f)2 \
	$(foreach i,si di,fix$(f)$(i) fixuns$(f)$(i) float$(i)$(f) floatun$(i)$(f)))

../libgcc.a: $(INTEGER:=.o) $(FLOAT:=.o)
	mips-linux-gnu-ar rcsD $@ $^

$(INTEGER:=.o): %.o: libgcc/libgcc2.c
	$(CC) $(CFLAGS) -DL_$* -c -o $@ $<

$(FLOAT:=.o): %.o: libgcc/soft-fp/%.c
	$(CC) $(CFLAGS) -c -o $@ $<
