#include "transports/tcp/handshake.hpp"

#include <bit>
#include <cerrno>

#include "transports/tcp/socket.hpp"

namespace plait::tcp {
namespace {

constexpr std::string_view not_of_this_job = "Answered, but not as that rank of this job";

template <class Message>
std::span<std::byte> bytes_of(Message& message) {
  return std::as_writable_bytes(std::span(&message, 1));
}

// What a proof covers: both ranks, the rail, the prover's side and a fresh nonce of the verifier's.
auto transcript(const Hello& prover, const Hello& verifier) {
  return std::bit_cast<std::array<std::byte, 2 * sizeof(Hello)>>(std::array{prover, verifier});
}

}  // namespace

Handshake::Handshake(Context& context, FileDescriptor socket, const CallDetails& call, OnEnd on_end)
    : context_(context),
      claim_(context.descriptors,
             call.dialed_here ? DescriptorBudget::Use::call : DescriptorBudget::Use::other, 1),
      socket_(context.poller, [this] { advance(); }),
      on_end_(std::move(on_end)),
      step_(call.dialed_here ? Step::connect : Step::hello),
      call_(call) {
  socket_.open(std::move(socket), call.dialed_here ? EPOLLOUT : EPOLLIN);
}

Handshake::Handshake(Context& context, FileDescriptor socket, OnEnd on_end)
    : Handshake(context, std::move(socket), CallDetails{}, std::move(on_end)) {}

Handshake::~Handshake() {
  // The judge may have made a rail of this connection already, and would take its end for a fault.
  if (context_.shutting_down && may_be_accepted() && call_.purpose != Purpose::chunks && !is_judge()) {
    RecordHeader goodbye{RecordKind::goodbye};
    send_some(socket(), bytes_of(goodbye));
  }
}

// One message a call; the poller calls again while more is there.
void Handshake::advance() {
  switch (step_) {
    case Step::connect:
      return on_connected();
    case Step::hello:
      if (read(bytes_of(theirs_))) on_hello();
      return;
    case Step::proof:
      if (read(their_proof_)) on_proof();
      return;
    case Step::verdict:
      if (read(bytes_of(verdict_))) end_with_verdict();
      return;
    case Step::ended:
      return;
  }
}

void Handshake::on_connected() {
  if (const int error = socket_error(socket())) return end({.error = error, .cause = failure_text(error)});
  socket_.watch_for(EPOLLIN);
  step_ = Step::hello;
  compose_hello();
  write(bytes_of(mine_));
}

void Handshake::on_hello() {
  if (!hello_is_valid()) return end({.cause = std::string(not_of_this_job)});
  step_ = Step::proof;
  if (!call_.dialed_here) {
    call_ = {.peer = theirs_.from_rank,
             .purpose = theirs_.purpose,
             .local_address = theirs_.to_address,
             .remote_address = theirs_.from_address,
             .stream = theirs_.stream,
             .generation = theirs_.generation};
    compose_hello();
  }
  const Proof proof = Secret(context_.host.secret()).prove(transcript(mine_, theirs_));
  write(call_.dialed_here ? std::span<std::byte>() : bytes_of(mine_), proof);
}

void Handshake::on_proof() {
  if (!Secret(context_.host.secret()).accepts(transcript(theirs_, mine_), their_proof_)) {
    return end({.cause = std::string(not_of_this_job)});
  }
  step_ = Step::verdict;
  if (!is_judge()) return;
  // This rank may have computed for so long that the peer has given the connection up.
  if (peer_has_hung_up(socket())) return end({.cause = failure_text(end_of_stream)});
  verdict_ = context_.owner.judge(call_);
  if (write(bytes_of(verdict_))) end_with_verdict();
}

bool Handshake::hello_is_valid() const {
  const TransportHost& host = context_.host;
  if (theirs_.to_rank != host.rank() || theirs_.from_dialer != (call_.dialed_here ? 0 : 1)) return false;
  if (call_.dialed_here) return theirs_.from_rank == call_.peer;
  return theirs_.from_rank >= 0 && theirs_.from_rank < host.size() && theirs_.from_rank != host.rank() &&
         theirs_.purpose >= Purpose::frames && theirs_.purpose <= Purpose::reopening;
}

bool Handshake::is_judge() const {
  return call_.purpose == Purpose::chunks ? !call_.dialed_here : context_.host.rank() < call_.peer;
}

void Handshake::compose_hello() {
  mine_ = {.from_rank = context_.host.rank(),
           .to_rank = call_.peer,
           .from_address = static_cast<std::uint16_t>(call_.local_address),
           .to_address = static_cast<std::uint16_t>(call_.remote_address),
           .stream = static_cast<std::uint16_t>(call_.stream),
           .purpose = call_.purpose,
           .from_dialer = call_.dialed_here,
           .generation = call_.generation};
  fill_random(mine_.nonce);
}

bool Handshake::read(std::span<std::byte> message) {
  const Moved moved = receive_some(socket(), message.subspan(received_));
  received_ += moved.bytes;
  // theirs_ starts out with this version's opening, so the first byte that differs gives a stranger away.
  if (theirs_.magic != mine_.magic || theirs_.version != mine_.version) {
    end({.cause = "Answered, but not as this version of Plait"});
  } else if (moved.error != 0) {
    end({.error = moved.error, .cause = failure_text(moved.error) + " during the handshake"});
  } else if (received_ == message.size()) {
    received_ = 0;
    return true;
  }
  return false;
}

// A new socket's buffer takes the whole handshake, so a short write is a failure.
bool Handshake::write(std::span<const std::byte> first, std::span<const std::byte> second) {
  const Moved moved = send_some(socket(), first, second);
  if (moved.bytes == first.size() + second.size()) return true;
  const int error = moved.error != 0 ? moved.error : ENOBUFS;
  end({.error = error, .cause = failure_text(error)});
  return false;
}

void Handshake::end(const Ending& ending) {
  step_ = Step::ended;
  socket_.release();
  const OnEnd on_end = std::move(on_end_);
  on_end(ending);
}

void Handshake::end_with_verdict() {
  ConnectionOwner& owner = context_.owner;
  FileDescriptor socket = socket_.release();
  CallDetails call = call_;
  call.generation = verdict_.generation;
  if (call.purpose != Purpose::chunks)
    call.purpose = verdict_.reopens != 0 ? Purpose::reopening : Purpose::frames;
  end({});
  if (call.generation != 0) owner.adopt(call, std::move(socket));
}

}  // namespace plait::tcp
