#include "base/error.hpp"
#include "runtime/bootstrap/launchers.hpp"

#ifdef PLAIT_PMIX_FOLDER

#include <dlfcn.h>
#include <pmix.h>
#include <sys/eventfd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include "base/file_descriptor.hpp"

namespace plait {
namespace {

// The library stays loaded for good: it has a thread and exit handlers of its own.
class PmixLibrary {
  static void* load() {
    // Its plug-ins look up its symbols in the global scope.
    for (const char* name : {"libpmix.so.2", PLAIT_PMIX_FOLDER "/libpmix.so.2"}) {
      if (void* handle = dlopen(name, RTLD_NOW | RTLD_GLOBAL)) return handle;
    }
    fail("the launcher speaks PMIx, but {}; install PMIx, or use Plait's mpirun or `srun --mpi=pmi2`",
         dlerror());
  }

  template <class Function>
  Function* find(const char* name) const {
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) fail("libpmix.so.2 has no {}; {}", name, launcher_remedy);
    return reinterpret_cast<Function*>(symbol);
  }

  void* handle_ = load();

 public:
#define PLAIT_PMIX_FUNCTION(member, name) decltype(name)* const member = find<decltype(name)>(#name)
  PLAIT_PMIX_FUNCTION(init, PMIx_Init);
  PLAIT_PMIX_FUNCTION(finalize, PMIx_Finalize);
  PLAIT_PMIX_FUNCTION(abort, PMIx_Abort);
  PLAIT_PMIX_FUNCTION(put, PMIx_Put);
  PLAIT_PMIX_FUNCTION(commit, PMIx_Commit);
  PLAIT_PMIX_FUNCTION(begin_fence, PMIx_Fence_nb);
  PLAIT_PMIX_FUNCTION(get, PMIx_Get);
  PLAIT_PMIX_FUNCTION(error_string, PMIx_Error_string);
#undef PLAIT_PMIX_FUNCTION
};

class PmixBootstrap final : public Bootstrap {
 public:
  PmixBootstrap() {
    if (const pmix_status_t status = pmix_.init(&self_, nullptr, 0); status != PMIX_SUCCESS) {
      fail("cannot join the PMIx launcher ({}); {}", pmix_.error_string(status), launcher_remedy);
    }
    const Value size = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, PMIX_UINT32);
    if (!size) fail("the PMIx launcher does not give the job's size; {}", launcher_remedy);
    size_ = static_cast<int>(size->data.uint32);
    if (const Value number = get(self_.rank, PMIX_APPNUM, PMIX_UINT32)) {
      program_number_ = static_cast<int>(number->data.uint32);
    }
  }

  int rank() const override { return static_cast<int>(self_.rank); }
  int size() const override { return size_; }
  int program_number() const override { return program_number_; }

  void publish(std::string_view card) override {
    secret_.reset();
    cards_.clear();
    ++exchanges_;
    if (rank() == 0) put("secret", Secret::random().hex());
    put("card", card);
    require(pmix_.commit(), "PMIx_Commit");
    begin_fence({&collect_, 1});
  }
  bool has_all_cards() override {
    if (secret_ || !barrier_ended()) return secret_.has_value();
    for (int peer = 0; peer < size_; ++peer) cards_.push_back(get_bytes(peer, "card"));
    secret_ = Secret::from_hex(get_bytes(0, "secret"));
    if (!secret_) fail("the launcher has garbled the job's secret");
    return true;
  }
  std::string_view card_of(int rank) const override { return cards_[rank]; }
  const Secret& secret() const override { return *secret_; }

  void begin_barrier() override { begin_fence({}); }
  bool barrier_ended() override {
    if (eventfd_t count = 0; in_barrier_ && eventfd_read(barrier_event_.get(), &count) == 0) {
      in_barrier_ = false;
      require(barrier_status_, "PMIx_Fence_nb");
    }
    return !in_barrier_;
  }
  int descriptor() const override { return barrier_event_.get(); }
  bool barrier_has_time_limit() const override {
    return std::string_view(self_.nspace).starts_with("slurm.");
  }

  void finalize() override {
    require(pmix_.finalize(nullptr, 0), "PMIx_Finalize");
    give_up_place_in_job();
  }
  bool can_rejoin() const override { return false; }

  [[noreturn]] void abort(int exit_code) override {
    flush_standard_output();
    let_output_reach_srun();
    pmix_.abort(abort_status(exit_code), "MPI_Abort", nullptr, 0);
    _exit(abort_status(exit_code));
  }

 private:
  // Older headers declare keys as arrays of this size.
  struct Key {
    pmix_key_t text{};
  };

  struct FreeValue {
    void operator()(pmix_value_t* value) const {
      if (value->type == PMIX_BYTE_OBJECT) std::free(value->data.bo.bytes);
      std::free(value);
    }
  };
  using Value = std::unique_ptr<pmix_value_t, FreeValue>;

  // Each exchange has its own, since a client may keep the values that it has seen.
  Key key_of(std::string_view name) const {
    Key key;
    fmt::format_to(key.text, "plait.{}.{}", name, exchanges_);
    return key;
  }

  void begin_fence(std::span<const pmix_info_t> options) {
    const pmix_status_t status =
        pmix_.begin_fence(nullptr, 0, options.data(), options.size(), &end_barrier, this);
    in_barrier_ = status != PMIX_OPERATION_SUCCEEDED;
    if (in_barrier_) require(status, "PMIx_Fence_nb");
  }

  // Runs on PMIx's thread.
  static void end_barrier(pmix_status_t status, void* context) {
    auto& self = *static_cast<PmixBootstrap*>(context);
    const int event = self.barrier_event_.get();
    self.barrier_status_ = status;
    eventfd_write(event, 1);
  }

  void require(pmix_status_t status, std::string_view call) const {
    if (status == PMIX_ERR_TIMEOUT && barrier_has_time_limit()) {
      fail(
          "{} failed: some ranks are later than Slurm's PMIxTimeout allows (300 s by default); set "
          "SLURM_PMIX_TIMEOUT to more seconds, or use Plait's mpirun or `srun --mpi=pmi2`",
          call);
    }
    if (status != PMIX_SUCCESS) fail("{} failed: {}", call, pmix_.error_string(status));
  }

  void put(std::string_view name, std::string_view bytes) {
    std::string copy(bytes);
    pmix_value_t value{.type = PMIX_BYTE_OBJECT, .data = {.bo = {copy.data(), copy.size()}}};
    require(pmix_.put(PMIX_GLOBAL, key_of(name).text, &value), "PMIx_Put");
  }

  Value get(pmix_rank_t rank, const char* key, pmix_data_type_t type) const {
    pmix_proc_t owner = self_;
    owner.rank = rank;
    pmix_value_t* found = nullptr;
    if (pmix_.get(&owner, key, nullptr, 0, &found) != PMIX_SUCCESS) return nullptr;
    Value value(found);
    return value->type == type ? std::move(value) : nullptr;
  }

  std::string get_bytes(int rank, std::string_view name) const {
    const Value value = get(rank, key_of(name).text, PMIX_BYTE_OBJECT);
    if (!value) fail("rank {} has not published its {}; do all ranks run on Plait?", rank, name);
    return {value->data.bo.bytes, value->data.bo.size};
  }

  PmixLibrary pmix_;
  pmix_proc_t self_{};
  int size_ = 0;
  int program_number_ = 0;
  int exchanges_ = 0;
  const pmix_info_t collect_{.key = PMIX_COLLECT_DATA, .value = {.type = PMIX_BOOL, .data = {.flag = true}}};
  std::vector<std::string> cards_;
  std::optional<Secret> secret_;
  bool in_barrier_ = false;
  std::atomic<pmix_status_t> barrier_status_ = PMIX_SUCCESS;
  FileDescriptor barrier_event_{checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd")};
};

}  // namespace

std::unique_ptr<Bootstrap> join_through_pmix() { return std::make_unique<PmixBootstrap>(); }

}  // namespace plait

#else

std::unique_ptr<plait::Bootstrap> plait::join_through_pmix() {
  fail("the launcher speaks PMIx, but Plait was built without it; use Plait's mpirun or `srun --mpi=pmi2`");
}

#endif
