// A signal would end a rank's sleep with EINTR, and even ptrace's stop does that to epoll_wait, or cuts a
// write short. So a thread that is blocked in such a call is not stopped. The kernel tells two of its
// registers, which is enough unless a function needs its frame pointer.
#include "insight/inspect/unwinding.hpp"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <algorithm>
#include <climits>
#include <fstream>
#include <optional>

#include "base/error.hpp"
#include "insight/inspect/process_search.hpp"

namespace plait::insight {
namespace {

constexpr std::size_t most_frames = 256;

// As DWARF numbers it.
#if defined(__x86_64__)
constexpr int stack_pointer_register = 7;
#elif defined(__aarch64__)
constexpr int stack_pointer_register = 31;
#else
constexpr int stack_pointer_register = 1;
#endif

// After a stop, Linux resumes these with the time that they had left.
constexpr long resumable_calls[] = {
    SYS_read,  SYS_readv,  SYS_openat,        SYS_nanosleep,       SYS_clock_nanosleep, SYS_futex, SYS_ppoll,
    SYS_wait4, SYS_waitid, SYS_rt_sigsuspend, SYS_restart_syscall, SYS_pselect6,        SYS_flock, SYS_fcntl,
#ifdef SYS_pause
    SYS_pause, SYS_poll,   SYS_select,
#endif
};

struct BlockedThread {
  pid_t id = 0;
  long call = 0;  // negative: none
  Dwarf_Word stack_pointer = 0;
  Dwarf_Word instruction = 0;
};

// No value while it runs, or if it is out of reach.
std::optional<BlockedThread> find_blocked(pid_t id) {
  BlockedThread thread{id};
  std::ifstream state(fmt::format("/proc/{}/syscall", id));
  if (!(state >> thread.call)) return std::nullopt;
  for (Dwarf_Word word = 0; state >> std::hex >> word;)
    thread.stack_pointer = std::exchange(thread.instruction, word);
  return thread;
}

std::string why_untraceable(pid_t thread, int error) {
  const std::string tracer = status_field(thread, "TracerPid");
  if (tracer.empty() || status_field(thread, "State").starts_with('Z')) return "it has ended";
  if (tracer != "0") return "a debugger or tracer is attached";
  int scope = 0;
  std::ifstream("/proc/sys/kernel/yama/ptrace_scope") >> scope;
  if (scope > 0) return fmt::format("ptrace is refused, and kernel.yama.ptrace_scope is {}", scope);
  return fmt::format("ptrace is refused: {}", errno_text(error));
}

// Holds a thread still. Unlike PTRACE_ATTACH this sends no signal, and a stopped process stays stopped.
class ThreadStop {
 public:
  // Throws the cause if it cannot.
  explicit ThreadStop(pid_t thread) : thread_(thread) {
    if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) != 0) fail("{}", why_untraceable(thread, errno));
    ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
    const Instant deadline = Clock::now() + std::chrono::seconds(2);
    while (waitpid(thread, &status_, __WALL | WNOHANG) == 0) {
      if (Clock::now() > deadline) fail("it does not stop");  // this program's exit lets it go
      usleep(50);
    }
    if (!WIFSTOPPED(status_)) fail("it has ended");
  }
  ThreadStop(const ThreadStop&) = delete;
  ~ThreadStop() {
    const bool holds_signal = status_ >> 16 == 0;
    if (!holds_signal && WSTOPSIG(status_) == SIGTRAP) undo_interruption();
    ptrace(PTRACE_DETACH, thread_, nullptr, std::uintptr_t(holds_signal ? WSTOPSIG(status_) : 0));
  }

 private:
  // The thread may have entered any call since it was looked at. This has Linux repeat one that the stop has
  // ended, unless a real signal has a handler to run.
  void undo_interruption() const {
#ifdef __x86_64__
    constexpr long restart_unless_handled = -514;  // the kernel's ERESTARTNOHAND
    user_regs_struct registers{};
    ptrace(PTRACE_GETREGS, thread_, nullptr, &registers);
    if (long(registers.orig_rax) < 0 || registers.orig_rax == SYS_close || long(registers.rax) != -EINTR)
      return;
    registers.rax = restart_unless_handled;
    ptrace(PTRACE_SETREGS, thread_, nullptr, &registers);
#endif
  }

  pid_t thread_;
  int status_ = 0;
};

// The process may be in a container, and its executable may have been replaced since it started.
std::string file_of_module(pid_t process, std::string_view module) {
  std::string executable = fmt::format("/proc/{}/exe", process);
  char target[PATH_MAX];
  const std::string_view name(target,
                              std::max<ssize_t>(readlink(executable.c_str(), target, sizeof target), 0));
  if (module == name && name.ends_with(" (deleted)")) return executable;
  return fmt::format("/proc/{}/root{}", process, module);
}

int open_module(Dwfl_Module* module, void** process, const char* name, Dwarf_Addr base, char** path,
                Elf** elf) {
  const int file =
      open(file_of_module(pid_t(std::intptr_t(*process)), name).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  return file >= 0 ? file : dwfl_linux_proc_find_elf(module, process, name, base, path, elf);
}

// Without debug information, which would lengthen the stop.
DwflSession modules_of(pid_t process) {
  static constexpr Dwfl_Callbacks callbacks{.find_elf = open_module,
                                            .find_debuginfo = [](auto...) { return -1; }};
  DwflSession session(dwfl_begin(&callbacks), dwfl_end);
  const int error = dwfl_linux_proc_report(session.get(), process);
  if (error != 0) fail("{}", why_untraceable(process, error > 0 ? error : EIO));
  dwfl_report_end(session.get(), nullptr, nullptr);
  const auto set_process = [](Dwfl_Module*, void** data, const char*, Dwarf_Addr, void* id) {
    *data = id;
    return int(DWARF_CB_OK);
  };
  dwfl_getmodules(session.get(), set_process, reinterpret_cast<void*>(std::intptr_t(process)), 0);
  return session;
}

Frame frame_at(Dwfl* session, Dwarf_Addr address) {
  Dwfl_Module* module = dwfl_addrmodule(session, address);
  Dwarf_Addr bias = 0;
  if (module == nullptr || dwfl_module_getelf(module, &bias) == nullptr) return {.offset = address};
  const std::string name =
      dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  return {name.starts_with("[vdso") ? "[vdso]" : name, address - bias, build_id_of(module),
          file_of_module(dwfl_pid(session), name)};
}

std::vector<Frame> unwind(Dwfl* session, pid_t thread) {
  std::vector<Dwarf_Addr> addresses;
  const auto record = [](Dwfl_Frame* frame, void* list) {
    auto& found = *static_cast<std::vector<Dwarf_Addr>*>(list);
    Dwarf_Addr address = 0;
    bool was_interrupted = false;
    if (!dwfl_frame_pc(frame, &address, &was_interrupted)) return int(DWARF_CB_ABORT);
    found.push_back(was_interrupted ? address : address - 1);
    return int(found.size() < most_frames ? DWARF_CB_OK : DWARF_CB_ABORT);
  };
  dwfl_getthread_frames(session, thread, record, &addresses);
  if (addresses.empty()) fail("{}", dwfl_errmsg(-1));
  std::vector<Frame> frames;
  frames.reserve(addresses.size());
  for (const Dwarf_Addr address : addresses) frames.push_back(frame_at(session, address));
  return frames;
}

std::vector<Frame> unwind_without_stop(pid_t process, BlockedThread& thread) {
  static constexpr Dwfl_Thread_Callbacks callbacks{
      .next_thread =
          [](Dwfl*, void* blocked, void** current) {
            return std::exchange(*current, blocked) == nullptr ? static_cast<BlockedThread*>(blocked)->id : 0;
          },
      .memory_read =
          [](Dwfl* session, Dwarf_Addr address, Dwarf_Word* word, void*) {
            const iovec ours{word, sizeof *word};
            const iovec theirs{reinterpret_cast<void*>(address), sizeof *word};
            return process_vm_readv(dwfl_pid(session), &ours, 1, &theirs, 1, 0) == sizeof *word;
          },
      .set_initial_registers =
          [](Dwfl_Thread* handle, void* blocked) {
            const auto& known = *static_cast<BlockedThread*>(blocked);
            dwfl_thread_state_register_pc(handle, known.instruction);
            return dwfl_thread_state_registers(handle, stack_pointer_register, 1, &known.stack_pointer);
          }};
  const DwflSession session = modules_of(process);
  dwfl_attach_state(session.get(), nullptr, process, &callbacks, &thread);
  return unwind(session.get(), thread.id);
}

ThreadFrames unwind_thread(Dwfl* session, pid_t process, pid_t thread) {
  const std::string state = status_field(thread, "State");
  std::optional<BlockedThread> blocked = find_blocked(thread);
  std::string obstacle = "a stop would disturb its system call";
  const bool is_resumable =
      !blocked || blocked->call < 0 || std::ranges::count(resumable_calls, blocked->call) > 0;
  if (state.starts_with('D')) {
    obstacle = "it is blocked in the kernel";
  } else if (is_resumable || state.starts_with('T') || state.starts_with('t')) {
    try {
      const ThreadStop stop(thread);
      return {unwind(session, thread)};
    } catch (const Error& error) {
      obstacle = error.what();
    }
  }
  if (!blocked || blocked->instruction == 0) return {.obstacle = obstacle};
  return {unwind_without_stop(process, *blocked), obstacle};
}

}  // namespace

std::vector<ThreadFrames> unwind_threads(pid_t process) {
  std::vector<ThreadFrames> threads;
  try {
    const DwflSession session = modules_of(process);
    if (const int error = dwfl_linux_proc_attach(session.get(), process, true); error != 0)
      fail("{}", why_untraceable(process, error > 0 ? error : EIO));
    threads.push_back(unwind_thread(session.get(), process, process));
    for (const pid_t thread : ids_in(fmt::format("/proc/{}/task", process))) {
      if (thread != process && status_field(thread, "Name") != "plait")
        threads.push_back(unwind_thread(session.get(), process, thread));
    }
  } catch (const Error& error) {
    threads.push_back({.obstacle = error.what()});
  }
  return threads;
}

}  // namespace plait::insight
