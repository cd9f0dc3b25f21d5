#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <random>

#include "base/error.hpp"
#include "launcher/control/handshake.hpp"
#include "launcher/system/pipes.hpp"

namespace plait {
namespace {

// Two links, with the test in the middle of their sockets.
class LinkPair : public testing::Test {
 protected:
  struct End {
    End(EventLoop& loop, const LinkKeys& keys)
        : link(loop, keys,
               {[this](Envelope& envelope) {
                  received.push_back(std::get<message::Note>(envelope.message).text);
                },
                [this](int cause) { error = cause; }}) {}

    void plug_in() {
      ChildChannel channel = socket_to_child(SOCK_STREAM);
      fcntl(channel.theirs.get(), F_SETFL, O_NONBLOCK);
      link.attach(std::move(channel.theirs));
      wire = std::move(channel.ours);
    }
    std::string sent() const { return read_some(wire.get()).value_or(""); }

    std::vector<std::string> received;
    std::optional<int> error;
    Link link;
    FileDescriptor wire;
  };

  void connect() {
    near.plug_in();
    far.plug_in();
    carry(near.sent(), far);
    carry(far.sent(), near);
  }
  void carry(std::string_view bytes, End& to) {
    write_all(to.wire.get(), bytes);
    const Subscription wake = loop.after({}, [] {});
    loop.run_once();
  }

  EventLoop loop;
  LinkKeys keys = LinkKeys::random();
  End near{loop, keys};
  End far{loop, keys.of_other_end()};
};

TEST_F(LinkPair, DeliversEachMessageOnceThoughSocketsBreakAnywhere) {
  std::mt19937 random(1);
  std::vector<std::string> texts;
  connect();
  for (int round = 0; round < 300; ++round) {
    texts.push_back(std::string(random() % 200, 'x') + std::to_string(round));
    near.link.send(message::Note{texts.back()});
    far.link.send(message::Note{texts.back()});
    carry(near.sent().substr(0, random() % 600), far);
    carry(far.sent().substr(0, random() % 600), near);
    connect();
  }
  carry(near.sent(), far);
  carry(far.sent(), near);
  EXPECT_EQ(far.received, texts);
  EXPECT_EQ(near.received, texts);
}

TEST_F(LinkPair, HidesTextAndRefusesChangedOrRepeatedFrames) {
  connect();
  near.link.send(message::Note{"a password"});
  const std::string frame = near.sent();
  EXPECT_EQ(frame.find("password"), std::string::npos);

  for (std::size_t place = 0; place < frame.size(); ++place) {
    std::string changed = frame;
    changed[place] ^= 1;
    carry(changed, far);
    EXPECT_EQ(std::exchange(far.error, std::nullopt), EBADMSG);
    EXPECT_TRUE(far.received.empty());
    connect();
    ASSERT_EQ(near.sent(), frame);
  }

  carry(frame + frame, far);
  EXPECT_EQ(far.error, EBADMSG);
  EXPECT_EQ(far.received, std::vector<std::string>{"a password"});
}

TEST(Handshake, GivesKeysOnlyToEndsThatShareTheToken) {
  const Secret token = Secret::random();
  const Credentials mpirun(token), daemon(token), stranger(Secret::random());
  const Hello hello = daemon.hello("7");
  const Greeting greeting = mpirun.greet(hello);
  const Proof proof = daemon.confirm(hello, greeting);
  EXPECT_EQ(mpirun.mpirun_keys(hello, greeting, proof).value(),
            daemon.daemon_keys(hello, greeting).value().of_other_end());

  EXPECT_FALSE(daemon.daemon_keys(hello, stranger.greet(hello)));
  EXPECT_FALSE(mpirun.mpirun_keys(hello, greeting, stranger.confirm(hello, greeting)));
  EXPECT_FALSE(mpirun.mpirun_keys(hello, greeting, greeting.proof));
  EXPECT_FALSE(mpirun.mpirun_keys(hello, mpirun.greet(hello), proof));
}

TEST(Messages, AreRefusedWhenCutShort) {
  for (const Message& message : std::vector<Message>{
           message::Facts{{.programs = {{.arguments = {"a", ""}}}, .environment = {{"A", "b"}}}},
           message::Setup{.host = {.ranks = {{3, 0}}, .gpus = std::vector<std::string>{"2"}}}}) {
    std::string bytes;
    encode(message, 7, bytes);
    std::string again;
    encode(decode(bytes).message, decode(bytes).job, again);
    EXPECT_EQ(again, bytes);
    for (std::size_t length = 0; length < bytes.size(); ++length) {
      EXPECT_THROW(decode(bytes.substr(0, length)), Error) << length;
    }
  }
}

}  // namespace
}  // namespace plait
