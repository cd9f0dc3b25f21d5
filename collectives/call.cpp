#include "collectives/call.hpp"

#include <new>

namespace plait::coll {

void Call::fail(ErrorClass error_class, const std::string& message) {
  if (!failure) failure.emplace(error_class, message);
}

void Call::fail_with_current_exception() {
  try {
    throw;
  } catch (const Error& error) {
    fail(error.error_class(), error.what());
  } catch (const std::bad_alloc&) {
    fail(ErrorClass::no_mem, "there is no memory for the collective's scratch data");
  } catch (const std::exception& error) {
    fail(ErrorClass::other, error.what());
  } catch (...) {
    fail(ErrorClass::other, "the reduction's function threw an exception");
  }
}

void Call::fail_for_size(int job_rank, std::optional<std::size_t> given, std::size_t expected) {
  const std::string who =
      fmt::format("rank {} of the job, on {},", job_rank, engine.peers().host_name(job_rank));
  if (!given) {
    return fail(ErrorClass::other,
                who + " had no data to give: the collective failed there, or its count is 0");
  }
  fail(*given > expected ? ErrorClass::truncate : ErrorClass::count,
       fmt::format("{} gave {} bytes where this rank expects {}: the counts or datatypes do not agree{}", who,
                   *given, expected,
                   job().settings().check ? "" : " (PLAIT_CHECK=1 names the ranks that differ)"));
}

}  // namespace plait::coll
