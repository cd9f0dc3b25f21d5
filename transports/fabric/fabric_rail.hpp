#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>

#include "base/backoff.hpp"
#include "base/burst_policy.hpp"
#include "base/sequence_window.hpp"
#include "transports/fabric/port.hpp"

namespace plait::fabric {

class FabricTransport;

inline constexpr std::chrono::milliseconds tick_length{250};

// A local port paired with a peer's. Its work is split over four files: rail_state.cpp (coming up, going
// down, telling a dead path from a slow peer), rail_messages.cpp, rail_frames.cpp and rail_chunks.cpp.
//
// A fault only marks the rail as broken, wherever it is met. `serve` clears up and tells the engine.
class FabricRail final : public Rail {
 public:
  struct Remote {
    int rank;
    std::uint64_t token;
    std::uint32_t port_index;
    PortCard port;
  };

  FabricRail(FabricTransport& transport, Port& port, std::uint32_t index, Remote remote);

  std::byte* reserve(std::size_t size) override;
  bool commit(std::size_t size) override;
  void flush() override;
  Post send_chunk(const ChunkHeader& header, const std::byte* data) override;
  void close() override;

  const Port& port() const { return port_; }
  bool is_up() const { return state_ == State::up; }
  bool has_given_up() const { return state_ == State::unused; }
  bool is_connecting() const { return state_ == State::connecting; }
  bool awaits_busy_peer() const { return hellos_until_silent_ > 0; }
  bool has_chunks() const { return !session_.chunks.empty(); }
  bool uses_chunk_endpoint() const { return session_.chunk_generation == port_.chunk_generation(); }
  const std::string& last_fault() const { return fault_; }

  void start_connecting();
  void break_down(std::string cause);
  void send_failed(std::uint32_t epoch, const char* cause);
  void on_hello(const Hello& hello);
  void on_message(const MessageHeader& header, std::span<const std::byte> payload);
  void send_hello(const Hello& hello);
  // Says goodbye, and returns whether there is nothing more to wait for.
  bool leave(bool skips_last_ack);

  bool serve(Instant now);  // returns whether anything moved
  bool needs_service() const;
  bool arm(Wakeups& wakeups, Instant now) const;
  void tick();

  bool is_scheduled = false;  // the transport's own

 private:
  enum class State : std::uint8_t { unused, resting, connecting, up, broken };

  struct Chunk : ChunkOperation {
    enum class Role : std::uint8_t { send, receive, discard };

    ChunkHeader header;
    Role role = Role::send;
    bool posted = false;
    std::vector<std::byte> copy;  // stands in for memory that cannot be used
    std::unique_ptr<Registration> own_registration;
  };

  // What lasts from coming up to going down.
  struct Session {
    bool announced = false;  // to the engine
    SequenceWindow<std::uint16_t> window;
    int acknowledgments_owed = 0;
    // Messages that came out of order, or while the rank computed.
    std::map<std::uint16_t, std::pair<MessageKind, std::vector<std::byte>>> early;

    std::list<Chunk> chunks;
    std::size_t chunks_out = 0;
    std::size_t chunk_bytes_out = 0;
    std::uint32_t chunk_generation = 0;
    bool owes_chunk_address = false;
    bool told_chunk_address = false;
    std::string peers_chunk_address;  // until it is resolved
    int chunk_shortages = 0;
    Instant chunks_paused_until;
    bool chunk_failed = false;
    std::optional<Endpoint::Destination> chunk_destination;

    bool advanced = false;  // since the last tick
    std::uint64_t chunks_finished_on_port = 0;
    int silent_ticks = 0;
    bool awaits_pong = false;
    int fruitless_pongs = 0;
    bool said_goodbye = false;
    bool heard_goodbye = false;
  };

  void come_up();
  void go_down();
  void tell_of_end();
  Hello make_hello(std::string end_cause = {}) const;
  void restart_timeout();
  void try_to_connect();
  void check_health();
  void on_busy();
  void on_pong();

  MessageBuffer& take_buffer(std::size_t payload_size);
  void send(MessageKind kind, MessageBuffer& buffer);
  void send(MessageKind kind, std::span<const std::byte> payload = {});
  bool try_send(MessageBuffer& buffer);
  bool send_backlog(Instant now);
  void drop_backlog();
  bool window_is_full() const;
  void act_on(MessageKind kind, std::span<const std::byte> payload);
  bool act_on_early_messages();

  std::byte* room_for(std::size_t size);
  bool add_frame(std::size_t size);
  void end_burst();
  void send_held_frames();
  void on_frames(std::span<const std::byte> payload);

  Endpoint& chunk_endpoint();
  template <class Step>
  void try_chunk_step(const Step& step);
  bool is_exchanging_chunk_addresses() const {
    return session_.owes_chunk_address || !session_.peers_chunk_address.empty();
  }
  void exchange_chunk_addresses();
  void on_chunk_announced(std::span<const std::byte> payload);
  void on_chunk_address(std::span<const std::byte> payload);
  void register_chunk(Chunk& chunk);
  bool post_chunk(Chunk& chunk);
  bool serve_chunks();
  void report(const Chunk& chunk);
  void chunk_fault(std::string_view cause);
  bool abandon_chunks();

  FabricTransport& transport_;
  Port& port_;
  Remote remote_;
  State state_ = State::unused;
  Session session_;
  std::string fault_;
  bool was_ever_announced_ = false;
  int chunk_faults_ = 0;  // in a row

  RailTicket ticket_;
  RailTicket peer_ticket_;
  std::uint32_t epoch_ = 1;
  std::uint32_t peer_epoch_ = 0;
  int ticks_connecting_ = 0;
  int ticks_to_hello_ = 0;
  // A library may take seconds to find that a peer's port is dead, so attempts become rare.
  Backoff hellos_{2 * tick_length, 64 * tick_length};
  int hellos_until_silent_ = 0;  // until a peer that said it was busy counts as silent

  std::optional<Endpoint::Destination> destination_;
  MessageBuffer* reserved_ = nullptr;  // from reserve to commit, when the responder must not send it
  MessageBuffer* held_ = nullptr;      // frames that wait for more
  BurstPolicy burst_;
  std::deque<MessageBuffer*> backlog_;  // what the library had no room for
  Instant refused_since_;
  Duration shortage_pause_{};  // if that was the cause of the last refusal
  Instant next_try_;
};

}  // namespace plait::fabric
