#include "base/network.hpp"

#include <gmock/gmock.h>
#include <poll.h>

#include "base/congestion_control.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::vector<std::string> allowed_by(std::string_view setting) {
  const std::vector<InterfaceAddress> all = {{"eth0", *IpAddress::parse("10.1.0.7"), 16},
                                             {"eth1", *IpAddress::parse("10.2.0.7"), 16},
                                             {"docker0", *IpAddress::parse("172.17.0.1"), 16},
                                             {"eth0", *IpAddress::parse("fd00:1::7"), 64}};
  std::vector<std::string> addresses;
  for (const InterfaceAddress& address : filter_interfaces(all, split(setting, ","))) {
    addresses.push_back(address.ip.text());
  }
  return addresses;
}

TEST(Addresses, SurviveTheWayThroughText) {
  for (const char* text : {"10.0.0.1:80", "[fd00::1]:65535", "[::]:0"}) {
    EXPECT_EQ(SocketAddress::parse(text)->text(), text);
  }
  for (const char* text : {"", "10.0.0.1", "10.0.0:80", "10.0.0.1:65536", "host:80"}) {
    EXPECT_FALSE(SocketAddress::parse(text)) << text;
  }
}

TEST(Addresses, ShareASubnetBitByBit) {
  const IpAddress ip = *IpAddress::parse("10.0.0.129");
  EXPECT_TRUE(ip.same_subnet(*IpAddress::parse("10.0.0.200"), 25));
  EXPECT_FALSE(ip.same_subnet(*IpAddress::parse("10.0.0.200"), 26));
  EXPECT_TRUE(ip.same_subnet(*IpAddress::parse("192.168.0.1"), 0));
  EXPECT_FALSE(ip.same_subnet(*IpAddress::parse("::1"), 0));
  EXPECT_TRUE(IpAddress::parse("127.0.1.1")->is_loopback());
}

TEST(InterfaceFilter, TakesNamesWildcardsAddressesAndRanges) {
  EXPECT_EQ(allowed_by("").size(), 4U);
  EXPECT_THAT(allowed_by("eth0"), ElementsAre("10.1.0.7", "fd00:1::7"));
  EXPECT_THAT(allowed_by("d*, 10.2.0.7"), ElementsAre("10.2.0.7", "172.17.0.1"));
  EXPECT_THAT(allowed_by("10.0.0.0/8"), ElementsAre("10.1.0.7", "10.2.0.7"));
  EXPECT_THAT(allowed_by("::/0"), ElementsAre("fd00:1::7"));
  EXPECT_THAT(allowed_by("ib0"), IsEmpty());
}

TEST(InterfaceFilter, ExcludesFromTheCaretOn) {
  EXPECT_THAT(allowed_by("^docker0,eth0"), ElementsAre("10.2.0.7"));
  EXPECT_THAT(allowed_by("^docker0,^eth0"), ElementsAre("10.2.0.7"));
  EXPECT_THAT(allowed_by("eth*,^10.2.0.0/16"), ElementsAre("10.1.0.7", "fd00:1::7"));
}

TEST(InterfaceFilter, NamesAMalformedEntry) {
  for (const char* entry : {"10.1.0.0/33", "10.1/16", "fd00::/x", "10.1.0.0/"}) {
    EXPECT_THAT([&] { allowed_by(entry); }, ThrowsMessage<Error>(HasSubstr(entry)));
  }
}

TEST(Listening, SaysWhenTheRangeIsUsedUp) {
  const FileDescriptor first = listen_tcp({});
  const std::uint16_t port = local_address(first.get()).port;
  const PortRange range{port, port};
  EXPECT_THAT([&] { listen_tcp(range); }, ThrowsMessage<Error>(HasSubstr("widen PLAIT_TCP_PORTS")));
}

TEST(Pacing, IsAvoidedAtBothEndsFromTheStartAndCanComeBack) {
  const FileDescriptor listener = listen_tcp({});
  const std::string systems_choice = congestion_control_of(listener.get());
  avoid_pacing(listener.get());
  const FileDescriptor dialed =
      start_connect({IpAddress::loopback(), local_address(listener.get()).port}, {.avoids_pacing = true});
  pollfd caller{.fd = listener.get(), .events = POLLIN};
  ASSERT_EQ(poll(&caller, 1, -1), 1);
  const FileDescriptor accepted = accept_tcp(listener.get());

  for (const int end : {dialed.get(), accepted.get()}) {
    EXPECT_EQ(congestion_control_of(end), systems_choice.starts_with("bbr") ? "reno" : systems_choice);
    allow_pacing(end, systems_choice);
    EXPECT_EQ(congestion_control_of(end), systems_choice);
  }
}

}  // namespace
}  // namespace plait
