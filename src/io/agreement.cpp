#include "io/agreement.hpp"

#include <algorithm>
#include <array>

#include "collectives/collectives.hpp"

namespace plait::io {

void begin_collective(coll::Call& call) {
  call.may_share_memory = false;
  if (call.tag == any_tag) call.collectives.number_blocking_call(call, coll::construction);
}

void check_transfers(const coll::Call& call) {
  if (call.failure) throw Error(call.failure.error_class(), std::string(call.failure.message()));
}

coll::Task meet(coll::Call& call) {
  co_await coll::barrier(call);
  check_transfers(call);
}

coll::Task broadcast(coll::Call& call, Buffer data, int root) {
  co_await coll::bcast(call, data, root);
  check_transfers(call);
}

coll::Task gather_bytes(coll::Call& call, Buffer own, void* all) {
  static const LayoutPtr byte = Layout::of(Element::byte);
  const coll::OwnBlock block = own;
  const coll::Blocks blocks(all, Count(own.bytes), *byte);
  co_await coll::allgather(call, block, blocks);
  check_transfers(call);
}

coll::Task share_fault(coll::Call& call, Fault& fault) {
  const ErrorClass own = fault.error_class();
  std::vector<ErrorClass> classes;
  co_await gather_all(call, own, classes);
  const auto first =
      std::ranges::find_if(classes, [](ErrorClass each) { return each != ErrorClass::success; });
  if (first == classes.end()) co_return;
  const int rank = int(first - classes.begin());
  std::vector<char> cause(PATH_MAX + 256);
  fault.message().copy(cause.data(), cause.size() - 1);
  co_await broadcast(call, Buffer::dense(cause.data(), cause.size()), rank);
  if (fault) co_return;
  fault = {*first, [&] {
             return fmt::format("at {}, {}", call.engine.peers().title_of(call.comm.group().job_rank(rank)),
                                cause.data());
           }};
}

coll::Task require_same(coll::Call& call, Count value, const char* what, Fault& fault) {
  std::vector<Count> values;
  co_await gather_all(call, value, values);
  const auto other = std::ranges::find_if(values, [&](Count each) { return each != values.front(); });
  if (other == values.end() || fault) co_return;
  fault = {ErrorClass::not_same, [&] {
             return fmt::format("{} is {} on rank 0 of the file, but {} on rank {}; all must give the same",
                                what, values.front(), *other, other - values.begin());
           }};
}

}  // namespace plait::io
