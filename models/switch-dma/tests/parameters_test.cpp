// SPDX-License-Identifier: MIT
#include <tuple>

#include "bench.h"
#include "default_setup.h"

namespace bench {

/// A new field does not compile until it is named here.
auto fields_of(const sw::Parameters& parameters) {
    const auto [seed, hold, retry, writes_mbuf, survives, bursts, slow, eager, jack] = parameters;
    return std::tuple(seed, hold, retry, writes_mbuf, survives, bursts, slow, eager, jack);
}

TEST(Parameters, DefaultsAreThoseOfParametersToml) {
    EXPECT_EQ(fields_of({}),
              fields_of(sw::Parameters::from_setup(rtl8196e::test::default_setup())));
}

TEST(Parameters, ThoseThatWouldStopTimeAreRefused) {
    replace_kernel();
    for (const auto field :
         {&sw::Parameters::run_out_retry_ns, &sw::Parameters::bursts_per_event}) {
        sw::Parameters parameters;
        parameters.*field = 0;
        EXPECT_THROW(sw::Switch("switch", parameters), std::invalid_argument);
    }
}

TEST(Parameters, TheJackNeedsAPortWithAPhy) {
    replace_kernel();
    sw::Parameters parameters;
    parameters.jack_port = 5;
    EXPECT_THROW(sw::Switch("switch", parameters), std::invalid_argument);
}

}  // namespace bench
