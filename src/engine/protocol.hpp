#pragma once

#include <array>

#include "base/intrusive_list.hpp"
#include "engine/envelope.hpp"
#include "engine/link/frames.hpp"

namespace plait {

class EngineCore;
class Fault;
class Protocol;
struct Domain;
struct Message;
struct Peer;
struct Request;

// The protocols of one engine, and which of them takes each type of frame.
class ProtocolTable {
 public:
  using Handler = void (*)(Protocol& protocol, Peer& from, Frame frame);

  void add(Protocol& protocol);
  // Throws if the type is taken.
  void add(FrameType type, Protocol& protocol, Handler handler);
  void remove(Protocol& protocol);

  void dispatch(Peer& from, Frame frame) const;
  const IntrusiveList<Protocol>& all() const { return protocols_; }

 private:
  struct Entry {
    Protocol* protocol = nullptr;
    Handler handler = nullptr;
  };

  static constexpr std::size_t frame_types = 64;

  std::array<Entry, frame_types> entries_;
  IntrusiveList<Protocol> protocols_;
};

// One kind of exchange between ranks, with its own frames. An object of it serves one engine, from when it is
// made until it is destroyed. protocols/revocation.cpp is a short example.
//
// A frame's header is a struct whose first word, `type`, defaults to a number that no other has. A handler
// runs inside a transport's poll. If it or `advance` throws, the link to that peer fails, and so does every
// request that names the peer.
class Protocol : public ListHook<> {
 public:
  Protocol(const Protocol&) = delete;

  // After Peer::ask_for_turn. Returns whether it sent anything.
  virtual bool advance(Peer& /*peer*/) { return false; }
  // The peer's link is closed, and its requests have failed.
  virtual void peer_lost(Peer& /*peer*/) noexcept {}
  // FailurePath::failed_peers has grown, and their links are closed.
  virtual void peers_failed() noexcept {}
  // Engine::close_contexts has closed those from `first` on. It may be inside a transport's poll.
  virtual void contexts_closed(Context /*first*/, const Fault& /*cause*/) noexcept {}
  // A message whose data waits at its sender is about to be discarded, since it is for one of those.
  virtual void message_refused(Peer& /*sender*/, Context /*first*/, const Fault& /*cause*/) noexcept {}
  // The domain is about to go, and the numbers of its peers will be used again.
  virtual void domain_left(const Domain& /*domain*/) noexcept {}
  // After EngineCore::begin_screening, for each receive that is posted and each message that has to wait.
  // Returns whether it has ended that.
  virtual bool screen(Request& /*receive*/) noexcept { return false; }
  virtual bool screen(Message& /*message*/) noexcept { return false; }
  virtual void check_invariants() const {}

 protected:
  explicit Protocol(EngineCore& engine);
  ~Protocol();

  // Registers a member function that takes the peer, a frame's header and the bytes after it.
  template <auto handler>
  void handle() {
    add_handler<handler>(handler);
  }

  EngineCore& engine_;

 private:
  template <auto handler, class Derived, class Header>
  void add_handler(void (Derived::*)(Peer&, const Header&, Frame)) {
    table().add(frame_type_of<Header>, *this, [](Protocol& protocol, Peer& from, Frame frame) {
      const auto header = read_header<Header>(frame);
      (static_cast<Derived&>(protocol).*handler)(from, header, frame.subspan(sizeof header));
    });
  }

  ProtocolTable& table();
};

}  // namespace plait
