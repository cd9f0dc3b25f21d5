#pragma once

#include "runtime/loss_policy.hpp"

namespace plait::api {

// Asks the error handlers that the program has set.
class HandlersDecide final : public LossPolicy {
 public:
  bool is_fatal(int peer) const override;
  std::optional<int> loss_that_ends_wildcards(Context context) const override;
};

}  // namespace plait::api
