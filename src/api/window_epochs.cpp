// The calls that open, flush and close a window's epochs.
#include "api/communicators.hpp"
#include "api/window_entry.hpp"

namespace plait::api {
namespace {

using Completion = rma::Window::Completion;

void check_assertion(int given, int allowed) {
  if ((given & ~allowed) != 0) [[unlikely]]
    fail(ErrorClass::assertion,
         "assert is {}, which holds an MPI_MODE_ flag that this function does not take", given);
}

rma::LockType lock_type_of(int lock_type) {
  if (lock_type == MPI_LOCK_SHARED) return rma::LockType::shared;
  if (lock_type == MPI_LOCK_EXCLUSIVE) return rma::LockType::exclusive;
  fail(ErrorClass::lock_type, "lock_type is {}, which is neither MPI_LOCK_SHARED nor MPI_LOCK_EXCLUSIVE",
       lock_type);
}

[[gnu::always_inline]] inline int flush_rank(const char* function, int rank, MPI_Win win,
                                             Completion completion) {
  return window_call({.function = function, .peer = rank}, win,
                     [&](WindowObject& window, coll::Waiting& waiting) PLAIT_INLINE {
                       if (rank != MPI_PROC_NULL) window.core->flush(waiting, rank, completion);
                     });
}

int flush_all_ranks(const char* function, MPI_Win win, Completion completion) {
  return window_call(function, win, [&](WindowObject& window, coll::Waiting& waiting) {
    window.core->flush_all(waiting, completion);
  });
}

}  // namespace

PLAIT_API(Win_fence) {
  return window_call(function, win, [&](WindowObject& window, coll::Waiting& waiting) {
    check_assertion(assert, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED);
    window.core->fence(waiting, (assert& MPI_MODE_NOSUCCEED) == 0);
  });
}

PLAIT_API(Win_post) {
  return window_call(function, win, [&](WindowObject& window, coll::Waiting& /*waiting*/) {
    check_assertion(assert, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);
    window.core->post(peers_in(*window.core->state().comm, group));
  });
}

PLAIT_API(Win_start) {
  return window_call(function, win, [&](WindowObject& window, coll::Waiting& waiting) {
    check_assertion(assert, MPI_MODE_NOCHECK);
    window.core->start(waiting, peers_in(*window.core->state().comm, group));
  });
}

PLAIT_API(Win_complete) {
  return window_call(function, win,
                     [](WindowObject& window, coll::Waiting& waiting) { window.core->complete(waiting); });
}

PLAIT_API(Win_wait) {
  return window_call(function, win,
                     [](WindowObject& window, coll::Waiting& waiting) { window.core->wait(waiting); });
}

PLAIT_API(Win_test) {
  return window_call(function, win, [&](WindowObject& window, coll::Waiting& waiting) {
    int& has_ended = required(flag, "flag");
    has_ended = window.core->test(waiting);
  });
}

PLAIT_API(Win_lock) {
  return window_call({.function = function, .peer = rank}, win,
                     [&](WindowObject& window, coll::Waiting& waiting) PLAIT_INLINE {
                       check_assertion(assert, MPI_MODE_NOCHECK);
                       const rma::LockType type = lock_type_of(lock_type);
                       if (rank == MPI_PROC_NULL) return (void)++window.core->locks_of_nobody;
                       window.core->lock(waiting, type, rank, assert == 0);
                     });
}

PLAIT_API(Win_unlock) {
  return window_call({.function = function, .peer = rank}, win,
                     [&](WindowObject& window, coll::Waiting& waiting) PLAIT_INLINE {
                       if (rank != MPI_PROC_NULL) return window.core->unlock(waiting, rank);
                       if (window.core->locks_of_nobody > 0) --window.core->locks_of_nobody;
                     });
}

PLAIT_API(Win_lock_all) {
  return window_call(function, win, [&](WindowObject& window, coll::Waiting& waiting) {
    check_assertion(assert, MPI_MODE_NOCHECK);
    window.core->lock_all(waiting, assert == 0);
  });
}

PLAIT_API(Win_unlock_all) {
  return window_call(function, win,
                     [](WindowObject& window, coll::Waiting& waiting) { window.core->unlock_all(waiting); });
}

PLAIT_API(Win_flush) { return flush_rank(function, rank, win, Completion::remote); }
PLAIT_API(Win_flush_local) { return flush_rank(function, rank, win, Completion::local); }
PLAIT_API(Win_flush_all) { return flush_all_ranks(function, win, Completion::remote); }
PLAIT_API(Win_flush_local_all) { return flush_all_ranks(function, win, Completion::local); }

PLAIT_API(Win_sync) {
  return window_call(function, win,
                     [](WindowObject& window, coll::Waiting& waiting) { window.core->sync(waiting); });
}

}  // namespace plait::api
