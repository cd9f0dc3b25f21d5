#include <sys/eventfd.h>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "runtime/bootstrap/launchers.hpp"

namespace plait {
namespace {

class Singleton final : public Bootstrap {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  int program_number() const override { return 0; }

  void publish(std::string_view card) override { card_ = card; }
  bool has_all_cards() override { return true; }
  std::string_view card_of(int) const override { return card_; }
  const Secret& secret() const override { return secret_; }

  void begin_barrier() override {}
  bool barrier_ended() override { return true; }
  int descriptor() const override { return never_readable_.get(); }

  void finalize() override {}
  bool can_rejoin() const override { return true; }
  [[noreturn]] void abort(int exit_code) override {
    flush_standard_output();
    _exit(abort_status(exit_code));
  }

 private:
  std::string card_;
  Secret secret_ = Secret::random();
  FileDescriptor never_readable_{checked(eventfd(0, EFD_CLOEXEC), "make an eventfd")};
};

}  // namespace

std::unique_ptr<Bootstrap> start_alone() { return std::make_unique<Singleton>(); }

}  // namespace plait
