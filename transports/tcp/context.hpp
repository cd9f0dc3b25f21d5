// What the parts of the transport share.
#pragma once

#include <map>
#include <vector>

#include "base/settings.hpp"
#include "plait/transport.hpp"
#include "transports/tcp/alarm.hpp"
#include "transports/tcp/bulk_threads.hpp"
#include "transports/tcp/liveness.hpp"
#include "transports/tcp/records.hpp"
#include "transports/tcp/tcp.hpp"

namespace plait::tcp {

class TcpRail;

// What a connection is for, as seen from this end.
struct CallDetails {
  int peer = 0;
  Purpose purpose = Purpose::frames;
  int local_address = 0;
  int remote_address = 0;
  int stream = 0;
  std::uint64_t generation = 0;
  bool dialed_here = false;
};

// Takes the connections that have proved to be of this job.
class ConnectionOwner {
 public:
  virtual Verdict judge(const CallDetails& call) = 0;
  // call.generation is the verdict's, and so is whether call.purpose is a reopening.
  virtual void adopt(const CallDetails& call, FileDescriptor socket) = 0;
  // Whether the call's rail waits for its last chunks to leave, in order to close.
  virtual bool is_draining(const CallDetails& call) = 0;

 protected:
  ~ConnectionOwner() = default;
};

struct Context {
  TransportHost& host;
  ConnectionOwner& owner;
  const Settings settings;
  const Limits limits;
  const LocalHost local_host;
  const std::string congestion_control;  // the system's choice, read before the listener replaces it

  DeferredErrors errors{};
  Poller poller{errors};  // has every descriptor, so a sleeper watches just one
  Alarm alarm{poller};    // brings a `tick` to every part
  BulkThreads bulk_threads{host, poller};
  DescriptorBudget descriptors{};
  Liveness liveness{host.size(), errors, poller, alarm, descriptors};
  RecordPools pools{};

  std::map<std::string, Duration> frame_times{};  // of devices, once they have been asked

  std::size_t rails = 0;
  int open_rails = 0;  // that are up, with or without a connection
  bool shutting_down = false;
  std::uint64_t sleeps = 0;
  std::uint64_t polls = 0;  // a poll ends every burst of frames
  std::vector<TcpRail*>
      holding{};  // rails that may have frames to flush or a closing to advance; has room for all
  TcpRail* last_heard = nullptr;  // set when epoll finds frames on a rail
};

}  // namespace plait::tcp
