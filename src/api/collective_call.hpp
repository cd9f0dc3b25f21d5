#pragma once

#include <new>

#include "api/communicators.hpp"
#include "api/engine_entry.hpp"
#include "api/objects/run_collective.hpp"

namespace plait::api {

// An engine_call in which all ranks of the call's communicator take part. One that has no memory to convert
// its arguments still takes its turn, so that the others do not wait for it. A bad argument takes none.
template <class Body>
int collective_call(const Call& call, coll::Form form, const Body& body) {
  return engine_call(call, [&] {
    Comm& comm = *communicator_of(call.comm).core;
    const std::uint64_t calls_before = comm.collectives_made.total();
    try {
      body();
    } catch (const std::bad_alloc&) {
      if (comm.collectives_made.total() == calls_before) decline_for_want_of_memory(comm, form);
      throw;
    }
  });
}

template <class Body>
int collective_call(const Call& call, const Body& body) {
  return collective_call(call, coll::Form::blocking, body);
}

}  // namespace plait::api
