// The names are those that each provider's source gives its domains.
#include "transports/ofi/offers.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace plait::fabric {
namespace {

using testing::ElementsAre;

std::vector<std::size_t> rails_of(const std::string& provider, const std::vector<std::string>& domains) {
  std::vector<Offer> offers;
  offers.reserve(domains.size() + 1);
  for (const std::string& domain : domains) offers.push_back({provider, device_of_domain(provider, domain)});
  offers.push_back({"sockets", "eth9"});
  return one_offer_per_port(offers);
}

TEST(OfiOffers, XrcIsNoSecondRail) {
  EXPECT_THAT(rails_of("verbs;ofi_rxm", {"mlx5_0", "mlx5_0-xrc", "mlx5_1", "mlx5_1-xrc"}), ElementsAre(0, 2));
  // With FI_VERBS_PREFER_XRC.
  EXPECT_THAT(rails_of("verbs;ofi_rxm", {"mlx5_0-xrc", "mlx5_0"}), ElementsAre(0));
}

TEST(OfiOffers, AnEntryForAnyCardCountsOnlyAlone) {
  EXPECT_THAT(rails_of("psm3", {"autoselect_one:irdma0;irdma1", "irdma0", "irdma1"}), ElementsAre(1, 2));
  EXPECT_THAT(rails_of("psm3", {"autoselect:irdma0;irdma1"}), ElementsAre(0));
  EXPECT_THAT(rails_of("psm2", {"hfi1_0;hfi1_1", "hfi1_0", "hfi1_1", "hfi1_0;hfi1_1"}), ElementsAre(1, 2));
  // Later versions give that entry the last card's name.
  EXPECT_THAT(rails_of("psm2", {"hfi1_1", "hfi1_0", "hfi1_1"}), ElementsAre(1, 2));
  EXPECT_THAT(rails_of("psm2", {"hfi1_0", "hfi1_0"}), ElementsAre(0));
}

TEST(OfiOffers, LoopbackCountsOnlyAlone) {
  EXPECT_THAT(rails_of("tcp", {"lo", "eth0", "eth0"}), ElementsAre(1));
  EXPECT_THAT(rails_of("tcp", {"lo", "lo"}), ElementsAre(0));
}

TEST(OfiOffers, DevicesHaveTheKernelsNames) {
  EXPECT_EQ(device_of_domain("efa", "rdmap16s27-rdm"), "rdmap16s27");
  EXPECT_EQ(device_of_domain("tcp;ofi_rxm", "br-xrc"), "br-xrc");
}

}  // namespace
}  // namespace plait::fabric
