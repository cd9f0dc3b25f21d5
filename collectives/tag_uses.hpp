#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "comm/group.hpp"
#include "engine/engine_core.hpp"

namespace plait::coll {

// Gives a tag of its own to each call of a constructor that takes its tag from the program, so that one can
// be revoked without harm to the next. The ranks that meet under one program's tag do so in the same order,
// so each counts those meetings by itself.
class TagUses final : Protocol {
 public:
  explicit TagUses(EngineCore& engine) : Protocol(engine) { make_spares(); }

  // Both give nothing if there is no memory to count the use, after which the ranks disagree.
  std::optional<int> take_for_group(Context context, int tag, const Group& group) noexcept;
  std::optional<int> take_for_pair(Context context, int tag, int peer) noexcept;

  void forget(Context first, Context last) noexcept;

 private:
  using Key = std::pair<Context, std::uint64_t>;  // with a hash of the tag and the ranks
  using Counts = std::map<Key, std::uint64_t>;

  void domain_left(const Domain& domain) noexcept override;
  std::optional<int> take(Context context, const Domain& domain, std::uint64_t hash) noexcept;
  std::uint64_t* count_of(Key key) noexcept;
  void make_spares();

  Counts counts_;
  std::array<Counts::node_type, 4> spares_;  // a call that fails for want of memory must count too
};

}  // namespace plait::coll
