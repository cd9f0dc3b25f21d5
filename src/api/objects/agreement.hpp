// The requests of MPIX_Comm_iagree and MPIX_Comm_ishrink. The blocking calls wait for one.
#pragma once

#include "api/objects/activity.hpp"
#include "collectives/consensus.hpp"

namespace plait::api {

class AgreementActivity : public Activity {
 public:
  bool is_done() const override { return agreement_->is_decided(); }
  Awaited awaited() const override;

  // Apart from the constructor, so that all that can fail comes first.
  virtual void begin() = 0;

 protected:
  explicit AgreementActivity(Communicator& on) : Activity(Ref(on)) {}

  std::shared_ptr<const coll::Agreement> agreement_;
};

class AgreeActivity final : public AgreementActivity {
 public:
  AgreeActivity(Communicator& on, int& flag) : AgreementActivity(on), flag_(flag) {}

  void begin() override;
  Outcome outcome() override;

 private:
  int& flag_;
};

// The new communicator's object exists from the start, since Fortran reads its handle when the call returns.
class ShrinkActivity final : public AgreementActivity {
 public:
  explicit ShrinkActivity(Communicator& on);

  void begin() override;
  Outcome outcome() override;

  // Whether the outcome has failed since no rank of an intercommunicator's remote group is left.
  bool has_no_remote_group() const { return has_no_remote_group_; }

  const Ref<Communicator> made;

 private:
  bool is_made_ = false;
  bool has_no_remote_group_ = false;
};

}  // namespace plait::api
