// How the ranks of a file tell each other things. All of it goes by messages, since a shared region would
// take longer to set up than most files stay open.
#pragma once

#include <vector>

#include "collectives/operations.hpp"

namespace plait::io {

// Every collective on a file begins with this.
void begin_collective(coll::Call& call);
// After a failed transfer nothing that it should have brought can be trusted, so this throws.
void check_transfers(const coll::Call& call);

template <class Value>
Buffer buffer_with(const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  return Buffer::dense(&value, sizeof value);
}

coll::Task meet(coll::Call& call);
coll::Task broadcast(coll::Call& call, Buffer data, int root = 0);
coll::Task gather_bytes(coll::Call& call, Buffer own, void* all);

// `own` and `all` belong to a coroutine that outlasts the transfers; see Task.
template <class Value>
coll::Task gather_all(coll::Call& call, const Value& own, std::vector<Value>& all) {
  all.resize(call.comm.size());
  return gather_bytes(call, buffer_with(own), all.data());
}

// If any rank has a fault, those that have none get that of the first.
coll::Task share_fault(coll::Call& call, Fault& fault);

// Gives every rank a fault unless all have the same value. `what` names it for the message.
coll::Task require_same(coll::Call& call, Count value, const char* what, Fault& fault);

}  // namespace plait::io
