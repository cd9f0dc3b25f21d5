#pragma once

#include <list>

#include "transports/tcp/rail.hpp"

namespace plait::tcp {

// Finds the rails to one rank, and finds them again when they fail.
class Peer {
 public:
  Peer(Context& context, int rank);

  // Starts to dial, unless the peer has been quicker.
  void search();
  void examine(Instant now);
  void tick(Instant now);
  void shut_down();
  void abandon();
  // Whether the peer is busy or this process is short of something. Neither counts against a time limit.
  bool is_delayed() const;

  Verdict judge(const CallDetails& call) const;
  void adopt(const CallDetails& call, FileDescriptor socket);
  bool is_draining(const CallDetails& call) const;

 private:
  struct Candidate {
    Candidate(Context& context, const Route& route, int stream) : dialer(context, route), stream(stream) {}
    Dialer dialer;
    int stream;
  };

  void find_routes(Instant now);
  void add_candidates(const Route& route);
  const Route* find_route(int local_address, int remote_address) const;
  std::optional<Route> route_of(const CallDetails& call) const;
  TcpRail* find_rail(const Link& link, int stream) const;
  bool is_known(const Link& link) const;
  bool adds_capacity(const Link& link) const;

  void start_search(Instant now);
  void dial(Instant now);
  bool should_dial(const Candidate& candidate, Instant now) const;
  bool must_give_way(const Route& route, Instant now) const;
  void count_down(Instant now);
  std::string attempts_report() const;

  Context& context_;
  int rank_;
  std::optional<Endpoint> endpoint_;               // empty if what the peer published makes no sense
  std::optional<Instant> routes_due_ = Instant();  // until they have been found
  std::list<Candidate> candidates_;
  std::vector<std::unique_ptr<TcpRail>> rails_;

  bool searching_ = false;  // for links that have never been up; the others are dialed whenever they are down
  Instant search_start_;
  Instant last_count_;
  Duration searched_{};
  std::ptrdiff_t rails_up_ = 0;
};

}  // namespace plait::tcp
