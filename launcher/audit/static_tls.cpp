#include "launcher/audit/static_tls.hpp"

#include <alloca.h>
#include <link.h>

#include "launcher/audit/process.hpp"
#include "launcher/audit/system_call.hpp"

namespace plait::audit {
namespace {

constexpr std::string_view added_variable = "PLAIT_JOB_STATIC_TLS";
constexpr std::string_view reserve_tunable = "glibc.rtld.optional_static_tls=";
constexpr std::size_t usual_tunable_value = 512;
// Half of the reserve. The rest is for the libraries that are loaded later.
constexpr std::size_t free_share = 1024;

// At the start of the text, in decimal or in hex.
std::size_t leading_number(std::string_view text) {
  const std::string_view digits = text.starts_with("0x") ? "0123456789abcdef" : "0123456789";
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::size_t number = 0;
  for (const char letter : text) {
    const std::size_t digit = digits.find(char(letter | ' '));  // in lower case
    if (digit == digits.npos) break;
    number = number * digits.size() + digit;
  }
  return number;
}

// Any library's may have to be static, since that depends on the code that refers to it.
std::size_t tls_bytes_of(const char* library) {
  const OpenFile file(library);
  ElfW(Ehdr) header{};
  ElfW(Phdr) segment{};
  if (!file.read(header, 0)) return 0;
  for (std::size_t index = header.e_phnum; index-- > 0;) {  // it comes after the loadable ones
    if (!file.read(segment, header.e_phoff + index * sizeof segment)) break;
    if (segment.p_type == PT_TLS) return segment.p_memsz + segment.p_align;
  }
  return 0;
}

}  // namespace

void StaticTls::begin(char** arguments, char** variables) {
  arguments_ = arguments;
  variables_ = variables;
  executed_file_ = reinterpret_cast<const char*>(auxiliary_value(variables, AT_EXECFN));
  // A loader that is run as a command has taken its own arguments out, and an exec would leave valgrind
  // behind.
  can_restart_ = auxiliary_value(variables, AT_BASE) != 0 &&
                 after(value_in(variables, "LD_PRELOAD"), "vgpreload").empty();

  char** const end = end_of(variables);
  if (end - variables < 2) return;
  added_ = leading_number(value_in(end - 2, added_variable));
  if (added_ > 0) end[-2] = end[-1] = nullptr;
}

void StaticTls::make_room_for(const char* library) {
  if (!can_restart_) return;
  needed_ += tls_bytes_of(library);
  if (needed_ <= free_share + added_) return;
  restart();
  can_restart_ = false;  // the loader will say so if the reserve is really too small
}

// The loader reads every GLIBC_TUNABLES in turn, so the user's own can stay as it is.
void StaticTls::restart() const {
  const std::string_view chosen = after(value_in(variables_, "GLIBC_TUNABLES"), reserve_tunable);
  const std::size_t reserve = (chosen.empty() ? usual_tunable_value : leading_number(chosen)) + needed_;
  const Text added(added_variable, "=", needed_);
  const Text tunables("GLIBC_TUNABLES=", reserve_tunable, reserve);

  auto* const variables =
      static_cast<const char**>(alloca((end_of(variables_) - variables_ + 3) * sizeof(char*)));
  const char** next = variables;
  for (char** variable = variables_; *variable != nullptr; ++variable) *next++ = *variable;
  for (const char* last : {added.c_str(), tunables.c_str(), static_cast<const char*>(nullptr)})
    *next++ = last;

  // The name that was executed gives the process its own. But a script's arguments are its interpreter's now.
  const Text program = OpenFile("/proc/self/exe").real_path();
  const bool is_script = OpenFile(executed_file_).real_path().view() != program.view();
  if (!program.empty())
    system_call(SYS_execve, is_script ? program.c_str() : executed_file_, arguments_, variables);
}

}  // namespace plait::audit
