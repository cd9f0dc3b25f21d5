#include "transports/tcp/routes.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace plait::tcp {
namespace {

using testing::ElementsAre;

LocalHost home_with(const std::string& addresses) {
  const Endpoint endpoint = *Endpoint::parse("5000 " + addresses);
  return {endpoint, {endpoint.addresses.begin() + 1, endpoint.addresses.end()}};
}

std::vector<Route> routes_between(const std::string& here, const std::string& there,
                                  const char* source = "") {
  return plan_routes(home_with(here), home_with(there).endpoint,
                     [&](const IpAddress&) { return IpAddress::parse(source); });
}

std::vector<std::string> described(const std::vector<Route>& routes) {
  std::vector<std::string> lines;
  lines.reserve(routes.size());
  for (const Route& route : routes) {
    lines.push_back(route.text() + (route.preferred ? " preferred" : "") + (route.pinned ? " pinned" : ""));
  }
  return lines;
}

TEST(Endpoints, SurviveTheWayThroughText) {
  const std::string text = "5000 eth0/10.0.0.1/24 eth1/10.1.0.1/24 eth0/fd00::1/64";
  EXPECT_EQ(Endpoint::parse(text)->text(), text);
  EXPECT_EQ(Endpoint::parse(text)->device_of(3), 1);
  EXPECT_EQ(Endpoint::parse(text)->devices(), 2);
  EXPECT_EQ(Endpoint::parse("5000.71.9.123456789012 a/10.0.0.1/8")->text(),
            "5000.71.9.123456789012 a/10.0.0.1/8");
  for (const char* bad : {"", "port", "5000 eth0", "5000 eth0/10.0.0/24", "5000 eth0/10.0.0.1/-1"}) {
    EXPECT_FALSE(Endpoint::parse(bad)) << bad;
  }
}

TEST(Routes, FollowSubnetsAndPreferIpv4) {
  EXPECT_THAT(described(routes_between("a/10.1.0.1/24 b/10.2.0.1/24 a/fd00::1/64",
                                       "x/10.2.0.2/24 y/10.1.0.2/24 y/fd00::2/64")),
              ElementsAre("a 10.1.0.1 -> 10.1.0.2 preferred", "b 10.2.0.1 -> 10.2.0.2 preferred",
                          "a fd00::1 -> fd00::2"));
}

TEST(Routes, PairTheDevicesOfOneSubnet) {
  EXPECT_THAT(described(routes_between("a/10.0.0.1/8 b/10.0.1.1/8", "a/10.0.0.2/8 b/10.0.1.2/8")),
              ElementsAre("a 10.0.0.1 -> 10.0.0.2 preferred pinned", "a 10.0.0.1 -> 10.0.1.2 pinned",
                          "b 10.0.1.1 -> 10.0.0.2 pinned", "b 10.0.1.1 -> 10.0.1.2 preferred pinned"));
}

TEST(Routes, AreTheSameFromBothEnds) {
  const std::string two = "a/10.0.0.1/8 b/10.0.1.1/8 b/fd00::1/64";
  const std::string four = "a/10.0.0.2/8 b/10.0.1.2/8 c/10.0.2.2/8 d/fd00::2/64";
  const std::vector<Route> back = routes_between(four, two);
  int preferred = 0;
  for (const Route& route : routes_between(two, four)) {
    const auto mirror = std::ranges::find_if(back, [&](const Route& other) {
      return other.from.ip == route.to.ip && other.to.ip == route.from.ip;
    });
    ASSERT_NE(mirror, back.end());
    EXPECT_EQ(mirror->preferred, route.preferred) << route.text();
    preferred += route.preferred ? 1 : 0;
  }
  EXPECT_EQ(preferred, 4);
}

TEST(Routes, SkipAnAddressThatBothHostsHave) {
  EXPECT_THAT(
      described(routes_between("docker0/172.17.0.1/16 a/10.0.0.1/24", "docker0/172.17.0.1/16 a/10.0.0.2/24")),
      ElementsAre("a 10.0.0.1 -> 10.0.0.2 preferred"));
}

TEST(Routes, AskTheRoutingTableAboutOtherSubnets) {
  EXPECT_THAT(
      described(routes_between("a/10.1.0.1/24 b/10.2.0.1/24", "a/10.3.0.2/24 a/fd00::2/64", "10.2.0.1")),
      ElementsAre("b 10.2.0.1 -> 10.3.0.2"));
}

TEST(Routes, KeepOffADeviceThatIsLeftOut) {
  EXPECT_THAT(described(routes_between("a/10.1.0.1/24", "a/10.3.0.2/24", "10.2.0.1")),
              ElementsAre("a 10.1.0.1 -> 10.3.0.2 pinned"));
}

TEST(Routes, UseLoopbackBetweenHostsWithOneNetwork) {
  EXPECT_THAT(described(routes_between("a/10.1.0.1/24", "a/10.1.0.1/24")),
              ElementsAre("lo 127.0.0.1 -> 127.0.0.1"));
}

}  // namespace
}  // namespace plait::tcp
