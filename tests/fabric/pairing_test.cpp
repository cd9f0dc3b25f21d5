#include <gmock/gmock.h>

#include "base/error.hpp"
#include "transports/fabric/wire.hpp"

namespace plait::fabric {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

RankCard card_on(std::initializer_list<const char*> subnets, const char* protocol = "verbs") {
  RankCard card{.token = 77};
  for (const char* subnet : subnets)
    card.ports.push_back({.device = "d", .protocol = protocol, .subnet = subnet});
  return card;
}

TEST(Pairing, FollowsSubnetsWhateverTheOrder) {
  EXPECT_THAT(pair_ports(card_on({"a", "b", "c"}), card_on({"b", "a"}), false),
              ElementsAre(Pair(0, 1), Pair(1, 0)));
}

TEST(Pairing, UsesEachPortOnce) {
  EXPECT_THAT(pair_ports(card_on({"a", "a", "a"}), card_on({"a", "a"}), false),
              ElementsAre(Pair(0, 0), Pair(1, 1)));
}

TEST(Pairing, GoesByOrderInARoutedFabric) {
  EXPECT_THAT(pair_ports(card_on({"a", "b"}), card_on({"c", "d"}), false),
              ElementsAre(Pair(0, 0), Pair(1, 1)));
}

TEST(Pairing, NeedsOneProtocol) {
  EXPECT_THAT(pair_ports(card_on({"a"}), card_on({"a"}, "tcp"), false), IsEmpty());
}

TEST(Pairing, KeepsLoopbackInsideAHost) {
  RankCard card = card_on({""});
  card.ports[0].host_only = true;
  EXPECT_THAT(pair_ports(card, card, false), IsEmpty());
  EXPECT_THAT(pair_ports(card, card, true), ElementsAre(Pair(0, 0)));
}

TEST(Wire, AHelloThatIsCutShortIsRefused) {
  const std::string bytes =
      encode(Hello{.epoch = 5, .port = {.address = std::string("a\0b", 3)}, .end_cause = "why"});
  EXPECT_EQ(encode(decode_hello(bytes)), bytes);
  EXPECT_EQ(decode_hello(bytes).port.address.size(), 3U);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode_hello(bytes.substr(0, size)), Error);
}

}  // namespace
}  // namespace plait::fabric
