#include "benchmarks/common/temporary_file.hpp"

#include <fcntl.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"

namespace plait::bench {
namespace {

struct EndingSignal {
  int number;
  struct sigaction usual_action = {};
};

std::array<EndingSignal, 3> ending_signals = {{{SIGHUP}, {SIGINT}, {SIGTERM}}};
std::atomic<const char*> path_to_remove;

void restore_usual_actions() {
  for (const EndingSignal& ending : ending_signals) sigaction(ending.number, &ending.usual_action, nullptr);
}

void remove_file_and_pass_on(int signal) {
  unlink(path_to_remove);
  restore_usual_actions();
  raise(signal);
}

}  // namespace

std::string make_unique_file(const std::string& folder) {
  std::string path = std::filesystem::absolute(std::filesystem::path(folder) / "plait-bench.XXXXXX");
  const FileDescriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file)
    fail("cannot make a file in {}: {}; name another folder with --folder", folder, errno_text(errno));
  return path;
}

TemporaryFile::TemporaryFile(std::string path) : path_(std::move(path)) {
  path_to_remove = path_.c_str();
  struct sigaction removal = {};
  removal.sa_handler = remove_file_and_pass_on;
  for (EndingSignal& ending : ending_signals) {
    sigaction(ending.number, nullptr, &ending.usual_action);
    if (ending.usual_action.sa_handler != SIG_IGN) sigaction(ending.number, &removal, nullptr);
  }
}

TemporaryFile::~TemporaryFile() {
  unlink(path());
  restore_usual_actions();
}

}  // namespace plait::bench
