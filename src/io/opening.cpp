#include "io/opening.hpp"

#include <filesystem>

#include "collectives/collectives.hpp"
#include "io/agreement.hpp"

namespace plait::io {
namespace {

// What the first rank tells the others once it has opened the file.
struct Opened {
  bool has_succeeded = false;
  FileSystem system;
  Mode mode;
  Context context = 0;
  FileIdentity identity;
  Count size = 0;  // only for appending
};

int access_flags(const Mode& mode) { return !mode.writes ? O_RDONLY : mode.reads ? O_RDWR : O_WRONLY; }

bool is_on_host_of_first(const coll::Call& call, int rank) {
  const PeerDirectory& peers = call.engine.peers();
  const Group& group = call.comm.group();
  return peers.host_of(group.job_rank(rank)) == peers.host_of(group.job_rank(0));
}

// A shared file system may take a moment to show a new file on all hosts.
void open_made_elsewhere(File& file) {
  using namespace std::chrono_literals;
  for (auto pause = 1ms;; pause *= 4) {
    try {
      return file.stored.open(access_flags(file.mode), 0);
    } catch (const Error& error) {
      if (error.error_class() != ErrorClass::no_such_file) throw;
      if (pause > 300ms) {
        fail(ErrorClass::no_such_file,
             "'{}' does not exist on {}, though the first rank has opened it; use a folder that all hosts "
             "share",
             file.stored.path(), file.services.host());
      }
    }
    std::this_thread::sleep_for(pause);
  }
}

// Only if nobody on another host can write to the same pages may they stay in this one's cache.
void choose_caching(File& file, bool spans_hosts) {
  if (file.stored.system().is_nfs && file.mode.writes && (spans_hosts || !file.mode.is_unique))
    file.stored.bypass_cache();
}

// An NFS server numbers its files for all clients. Elsewhere each host may do so as it likes.
bool is_other_file(const coll::Call& call, const File& file, const Opened& first) {
  const FileIdentity& own = file.stored.identity();
  const FileSystem& system = file.stored.system();
  if (first.system.is_local && system.is_local) return own != first.identity;
  const bool are_numbered_alike =
      (first.system.is_nfs && system.is_nfs) || is_on_host_of_first(call, call.comm.rank());
  return are_numbered_alike && own.inode != first.identity.inode;
}

coll::Task open_first(coll::Call& call, File& file, Opened& opened, Fault& fault) {
  const Mode& mode = file.mode;
  const int flags =
      access_flags(mode) | (mode.creates ? O_CREAT : 0) | (mode.creates && mode.must_be_new ? O_EXCL : 0);
  const auto step = [&] {
    if (mode.deletes_on_close) file.path_to_delete = std::filesystem::absolute(file.stored.path());
    file.stored.open(flags, file.hints.permissions);
    if (mode.appends) opened.size = file.stored.size();
  };
  co_await aside(call, file.services.worker, step, fault);
  opened = {!fault,
            file.stored.system(),
            mode,
            call.collectives.communicators().new_context(),
            file.stored.identity(),
            opened.size};
}

coll::Task open_after_first(coll::Call& call, File& file, const Opened& first, Fault& fault) {
  if (file.mode != first.mode) {
    fault = {ErrorClass::not_same, "amode differs from that of the first rank; all must give the same"};
    co_return;
  }
  const auto step = [&] { open_made_elsewhere(file); };
  co_await aside(call, file.services.worker, step, fault);
  if (fault || !file.mode.writes || !is_other_file(call, file, first)) co_return;
  fault = {ErrorClass::not_same, [&] {
             return fmt::format(
                 "'{}' on {} is not the file that the first rank has opened; use a folder that all hosts "
                 "share, or MPI_COMM_SELF for a file of one rank",
                 file.stored.path(), file.services.host());
           }};
}

void join_ranks(const coll::Call& call, File& file, const Opened& first) {
  bool spans_hosts = false;
  for (int rank = 1; rank < call.comm.size() && !spans_hosts; ++rank)
    spans_hosts = !is_on_host_of_first(call, rank);
  choose_caching(file, spans_hosts);
  file.is_one_file = first.identity.inode != 0 && !is_other_file(call, file, first);
  file.position = first.size;
  file.comm = call.collectives.communicators().make(call.comm.group());
  file.comm->set_context(first.context);
  file.comm->name = fmt::format("the file '{}'", file.stored.path());
  call.collectives.revocations().revoke_at_first_death(*file.comm);
  if (!file.is_keeper()) return;
  file.services.keeper.begin_keeping(*file.comm);
  file.services.keeper.pointers_of(*file.comm).of_view(file.view_number) = first.size;
}

}  // namespace

coll::Task open(coll::Call& call, File* file) {
  begin_collective(call);
  const UsageTimer timer(*file);
  Fault fault;
  Opened first;
  co_await meet(call);  // a rank may still be deleting an older file of this name
  if (call.comm.rank() == 0) co_await open_first(call, *file, first, fault);
  co_await broadcast(call, buffer_with(first));
  if (call.comm.rank() != 0 && first.has_succeeded) co_await open_after_first(call, *file, first, fault);
  try {
    if (first.has_succeeded && !fault) join_ranks(call, *file, first);
  } catch (...) {
    fault = Fault::of_current_exception();
  }
  // Programs try an open to see whether a file exists. Any other failure may cost them their results.
  const ErrorClass cause = fault.error_class();
  const bool is_answer = !first.has_succeeded && (cause == ErrorClass::file_exists ||
                                                  (cause == ErrorClass::no_such_file && !file->mode.creates));
  if (fault && !is_answer && file->mode.writes)
    call.job().warn_for_all("open of " + file->stored.path(), fault.message());
  co_await share_fault(call, fault);  // and no request comes before the keeper is ready
  const auto remove = [file] { file->stored.remove(); };
  const bool has_made_it =
      call.comm.rank() == 0 && first.has_succeeded && file->mode.creates && file->mode.must_be_new;
  if (fault && has_made_it) co_await aside(call, file->services.worker, remove, fault);
  call.fail(fault);
}

coll::Task refuse_to_open(coll::Call& call, const Fault& cause) {
  begin_collective(call);
  Fault fault = cause;
  Opened first;
  co_await meet(call);
  co_await broadcast(call, buffer_with(first));
  co_await share_fault(call, fault);
  call.fail(fault);
}

coll::Task close(coll::Call& call, File* file) {
  begin_collective(call);
  const UsageTimer timer(*file);
  co_await coll::Until(
      call, [file] { return file->open_accesses == 0; }, []() -> const Fault* { return nullptr; });
  Fault fault;
  const auto close_own = [file] { file->stored.close(); };
  co_await aside(call, file->services.worker, close_own, fault);
  if (fault) file->note_loss(fault);
  fault = file->loss;
  co_await share_fault(call, fault);
  if (file->mode.deletes_on_close) {
    const auto remove = [file] {
      StoredFile(file->services.calls, file->path_to_delete, file->services.host()).remove();
    };
    if (file->is_keeper()) co_await aside(call, file->services.worker, remove, fault);
    co_await share_fault(call, fault);
  }
  call.fail(fault);
}

}  // namespace plait::io
