#pragma once

#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "io/hints.hpp"
#include "io/keeper.hpp"
#include "io/stored_file.hpp"
#include "io/usage.hpp"
#include "io/view.hpp"
#include "io/worker.hpp"

namespace plait::io {

class Access;

// What all files of one rank share. Destroy it after them, and before the engine.
struct FileServices {
  FileServices(Engine& of_engine, SystemCalls& system_calls)
      : engine(of_engine), calls(system_calls), keeper(engine), worker(engine) {}

  std::string_view host() const { return engine.peers().host_name(engine.job().rank()); }

  Engine& engine;
  SystemCalls& calls;
  KeeperProtocol keeper;
  Worker worker;
  std::list<std::reference_wrapper<const Access>> accesses;  // those under way
  UsageByPath usage;                                         // filled only for a profile
};

struct Mode {
  bool reads = false;
  bool writes = false;
  bool creates = false;
  bool must_be_new = false;
  bool appends = false;
  bool deletes_on_close = false;
  bool is_sequential = false;
  bool is_unique = false;  // nobody else has the file open

  bool operator==(const Mode&) const = default;
};

// One rank's part of an open file. management.hpp and access.hpp have what can be done with it.
struct File {
  struct Candidate {
    int place_on_host;
    int rank;
    auto operator<=>(const Candidate&) const = default;
  };

  File(FileServices& of_services, std::string_view name, const Mode& in_mode, const Hints& with_hints);
  File(const File&) = delete;
  ~File();

  bool is_keeper() const { return comm->rank() == 0; }
  void check_is_writable() const;
  void check_is_not_sequential() const;
  void set_view(const View& next);
  // Programs seldom look at what a write returns. So the first loss is printed, and close repeats it.
  void note_loss(const Fault& fault, bool is_printed = true) noexcept;

  FileServices& services;
  const Mode mode;
  Hints hints;
  StoredFile stored;
  CommRef comm;                // its own
  bool is_one_file = true;     // false if ranks read copies, or it is a device
  std::string path_to_delete;  // absolute, since the program may change its folder
  Usage* usage = nullptr;      // null unless there is a profile

  View view;
  std::uint64_t views_asked_for = 0;  // refused ones too, so that all ranks count alike
  std::uint64_t view_number = 0;
  Count position = 0;  // of the individual pointer
  bool is_atomic = false;

  int open_accesses = 0;
  Fault loss;
  std::vector<Candidate> candidates;  // in the order in which they become aggregators; made on first use
};

// Adds its lifetime to a file's Usage.
class UsageTimer {
 public:
  UsageTimer(const File& file, Duration* total)
      : job_(file.services.engine.job()), total_(total), start_(total != nullptr ? job_.now() : Instant{}) {}
  explicit UsageTimer(const File& file)
      : UsageTimer(file, file.usage != nullptr ? &file.usage->other_time : nullptr) {}
  UsageTimer(const UsageTimer&) = delete;
  ~UsageTimer() {
    if (total_ != nullptr) *total_ += job_.now() - start_;
  }

 private:
  const Job& job_;
  Duration* total_;
  Instant start_;
};

}  // namespace plait::io
