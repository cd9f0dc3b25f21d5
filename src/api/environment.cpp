// Start and end, threads, versions, timers and memory.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "api/communicators.hpp"
#include "api/engine_entry.hpp"
#include "api/errors.hpp"
#include "api/lifetime.hpp"
#include "api/objects/attributes.hpp"
#include "api/objects/world.hpp"
#include "api/thread_levels.hpp"
#include "base/environment.hpp"
#include "base/text.hpp"

namespace plait::api {
namespace {

void initialize(int thread_level) {
  if (process.phase == Phase::running) fail("MPI is initialized already");
  if (process.phase == Phase::finalized) fail("MPI cannot be initialized again after MPI_Finalize");
  const char* level_name = name_of_thread_level(thread_level);
  begin_world_model(thread_level);
  Info& environment = *find<Info>(MPI_INFO_ENV);
  environment.set("maxprocs", std::to_string(process.engine->job().size()));
  environment.set("thread_level", level_name);
}

void* allocate_memory(std::size_t size, const Info* hints) {
  // Large blocks get huge pages, which make copies between processes cheaper.
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t alignment = std::max(size >= huge_page ? huge_page : cache_line, alignment_in(hints));
  void* memory = nullptr;
  if (::posix_memalign(&memory, alignment, std::max<std::size_t>(size, 1)) != 0) {
    fail(ErrorClass::no_mem, "cannot allocate {} bytes", size);
  }
  if (size >= huge_page) ::madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

}  // namespace

PLAIT_API(Init) {
  ignore(argc, argv);
  return anytime_call(function, [] { initialize(MPI_THREAD_SINGLE); });
}

PLAIT_API(Init_thread) {
  ignore(argc, argv);
  return anytime_call(function, [&] {
    api::required(provided, "provided") = required;
    initialize(required);
  });
}

PLAIT_API(Finalize) {
  return local_call(function, [] {
    if (process.phase == Phase::before_init)
      fail("MPI_Init was not called; a session ends with MPI_Session_finalize");
    if (process.phase == Phase::finalized) refuse_outside_init_and_finalize();
    for (MPI_Comm handle : {MPI_COMM_SELF, MPI_COMM_WORLD}) {
      const Communicator& comm = communicator_of(handle);
      clear_attributes(comm, comm.core->attributes);
    }
    end_world_model();
  });
}

PLAIT_API(Abort) {
  ignore(comm);
  char message[80];  // programs call this when they are out of memory
  std::snprintf(message, sizeof message, "the program called MPI_Abort with the error code %d", errorcode);
  end_job(errorcode, message);
}

PLAIT_API(Initialized) {
  return anytime_call(function, [&] { required(flag, "flag") = process.phase != Phase::before_init; });
}

PLAIT_API(Finalized) {
  return anytime_call(function, [&] { required(flag, "flag") = process.phase == Phase::finalized; });
}

PLAIT_API(Query_thread) {
  return local_call(function, [&] { required(provided, "provided") = process.world->thread_level; });
}

PLAIT_API(Is_thread_main) {
  return local_call(
      function, [&] { required(flag, "flag") = process.world->main_thread == std::this_thread::get_id(); });
}

PLAIT_API(Get_version) {
  return anytime_call(function, [&] {
    required(version, "version") = MPI_VERSION;
    required(subversion, "subversion") = MPI_SUBVERSION;
  });
}

PLAIT_API(Get_library_version) {
  return anytime_call(function, [&] {
    required(resultlen, "resultlen") =
        copy_text("Plait " PLAIT_VERSION, &required(version, "version"), MPI_MAX_LIBRARY_VERSION_STRING);
  });
}

PLAIT_API(Get_processor_name) {
  return anytime_call(function, [&] {
    required(resultlen, "resultlen") =
        copy_text(host_name(), &required(name, "name"), MPI_MAX_PROCESSOR_NAME);
  });
}

PLAIT_API(Wtime) { return to_seconds(Clock::now().time_since_epoch()); }

PLAIT_API(Wtick) {
  timespec resolution{};
  ::clock_getres(CLOCK_MONOTONIC, &resolution);
  return double(resolution.tv_sec) + double(resolution.tv_nsec) * 1e-9;
}

PLAIT_API(Alloc_mem) {
  return local_call(function, [&] {
    void*& base = required(static_cast<void**>(baseptr), "baseptr");
    base = allocate_memory(non_negative(size, "size"), hints_of(info));
  });
}

PLAIT_API(Free_mem) {
  return local_call(function, [&] { std::free(base); });
}

// The standard gives it a meaning only in a profiling library.
PLAIT_API(Pcontrol) {
  ignore(level);
  return MPI_SUCCESS;
}

}  // namespace plait::api
