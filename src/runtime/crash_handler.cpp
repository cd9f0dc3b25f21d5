// What runs in the handler allocates nothing. Walking a damaged stack may fault, and before glibc 2.35 it
// takes the loader's lock, so each such step is an `attempt`, which a fault or a timer cuts short.
#include "runtime/crash_handler.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unwind.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdlib>

#include "base/code_place.hpp"
#include "base/codec.hpp"
#include "base/function_ref.hpp"
#include "base/report_channel.hpp"
#include "runtime/imports.hpp"

namespace plait {
namespace {

constexpr int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
constexpr std::size_t most_crash_frames = 128;
constexpr time_t seconds_per_attempt = 2;

struct CrashWatch {
  pid_t process = 0;  // a fork of it is no rank
  pid_t mpi_process = 0;
  int rank = -1;
  int socket = -1;
  ino_t socket_inode = 0;  // the program may close the socket, and get its number for something else

  // The rest belongs to the first thread that crashes.
  std::atomic<pid_t> reporter = 0;
  sigjmp_buf* volatile escape = nullptr;
};
constinit CrashWatch crash_watch;

struct Backtrace {
  std::size_t size;
  std::uintptr_t instructions[most_crash_frames];
  std::uintptr_t stack_pointers[most_crash_frames];
};
// Not on the stack, which may be nearly full.
Backtrace crash_backtrace;
char crash_text[ReportChannel::largest_payload];

void attempt(FunctionRef<void> step) {
  sigjmp_buf escape;
  if (sigsetjmp(escape, 1) == 0) {
    crash_watch.escape = &escape;
    step();
  }
  crash_watch.escape = nullptr;
}

// Sends the thread `signal` again and again. glibc's functions for this may allocate.
class AttemptTimer {
 public:
  explicit AttemptTimer(int signal) {
    sigevent event{.sigev_signo = signal, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = crash_watch.reporter;
    const itimerspec period{{seconds_per_attempt, 0}, {seconds_per_attempt, 0}};
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &id_) == 0)
      syscall(SYS_timer_settime, id_, 0, &period, nullptr);
  }
  AttemptTimer(const AttemptTimer&) = delete;
  ~AttemptTimer() { syscall(SYS_timer_delete, id_); }

 private:
  int id_ = -1;
};

_Unwind_Reason_Code record_frame(_Unwind_Context* frame, void*) {
  Backtrace& trace = crash_backtrace;
  int was_interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
  if (address == 0 || (trace.size == 0 && was_interrupted == 0)) return _URC_NO_REASON;  // the handler's own
  trace.instructions[trace.size] = was_interrupted != 0 ? address : address - 1;
  trace.stack_pointers[trace.size] = _Unwind_GetCFA(frame);
  return ++trace.size < most_crash_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// After a call through a bad pointer there is no code to unwind from. This moves the registers back into that
// call.
void undo_bad_call([[maybe_unused]] mcontext_t& registers, [[maybe_unused]] std::uintptr_t bad_address) {
#if defined(__x86_64__)
  if (std::uintptr_t(registers.gregs[REG_RIP]) != bad_address) return;
  registers.gregs[REG_RIP] = *reinterpret_cast<const greg_t*>(registers.gregs[REG_RSP]) - 1;
  registers.gregs[REG_RSP] += sizeof(greg_t);
#elif defined(__aarch64__)
  if (registers.pc == bad_address) registers.pc = registers.regs[30] - 1;
#endif
}

// `interrupted` is null if the signal was sent.
void record_backtrace(Crash& crash, ucontext_t* interrupted) {
  const auto unwind = [] { _Unwind_Backtrace(record_frame, nullptr); };
  Backtrace& trace = crash_backtrace;
  trace.size = 0;
  if (interrupted == nullptr || crash.signal != SIGSEGV) return attempt(unwind);
  static mcontext_t registers;
  registers = interrupted->uc_mcontext;
  attempt([&] { undo_bad_call(interrupted->uc_mcontext, crash.address); });
  attempt(unwind);
  interrupted->uc_mcontext = registers;

  // Its own frame, or what a call or a probe touches below that, is out of reach.
  constexpr std::uintptr_t reach_below = 64 << 10;
  if (trace.size > 1 && crash.address < trace.stack_pointers[1] &&
      crash.address + reach_below >= trace.stack_pointers[0]) {
    crash.cause = Crash::Cause::stack_overflow;
  }
}

// dl_iterate_phdr would take a lock. The executable comes first, and a library begins with its ELF header.
dl_phdr_info module_below(std::uintptr_t address) {
  const link_map* nearest = _r_debug.r_map;
  for (const link_map* module = nearest; module != nullptr; module = module->l_next) {
    if (address - module->l_addr < address - nearest->l_addr) nearest = module;
  }
  if (nearest == _r_debug.r_map) {
    return {nearest->l_addr, "", reinterpret_cast<const ElfW(Phdr)*>(getauxval(AT_PHDR)),
            ElfW(Half)(getauxval(AT_PHNUM))};
  }
  const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(nearest->l_addr);
  return {nearest->l_addr, nearest->l_name,
          reinterpret_cast<const ElfW(Phdr)*>(nearest->l_addr + header.e_phoff), header.e_phnum};
}

void write_backtrace(FixedText& text, bool is_for_daemon) {
  for (const std::uintptr_t address : std::span(crash_backtrace.instructions, crash_backtrace.size)) {
    if (!is_for_daemon) text.add("  ");
    attempt([&] {
      std::optional<CodePlace> place = CodePlace::in(module_below(address), address);
      if (place && !is_for_daemon) place->build_id = {};
      place ? place->write(text) : void(text.add("0x").add_number(address, 16));
    });
    text.add("\n");
  }
}

bool send_to_daemon(const Crash& crash) {
  struct stat socket {};
  if (fstat(crash_watch.socket, &socket) != 0 || !S_ISSOCK(socket.st_mode) ||
      socket.st_ino != crash_watch.socket_inode) {
    return false;
  }
  const char kind = char(ReportPacket::Kind::crash);
  FixedText packet(crash_text);
  packet.add({&kind, 1}).add({reinterpret_cast<const char*>(&crash), sizeof crash});
  write_backtrace(packet, true);
  return send(crash_watch.socket, crash_text, packet.view().size(), MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

void print_crash(const Crash& crash) {
  static utsname host;
  uname(&host);
  FixedText text(crash_text);
  text.add("plait: ");
  if (crash_watch.rank >= 0) text.add("rank ").add_number(crash_watch.rank).add(", ");
  text.add("process ").add_number(crash_watch.process).add(" on ").add(host.nodename);
  text.add(", crashed with signal ").add_number(crash.signal);
  if (crash.cause == Crash::Cause::fault) text.add(" at address 0x").add_number(crash.address, 16);
  if (crash.cause == Crash::Cause::stack_overflow) text.add(" in a stack overflow");
  text.add(". To name a frame, run addr2line -Cfie FILE OFFSET:\n");
  write_backtrace(text, false);
  // A reader that has gone must not turn the crash into SIGPIPE.
  std::signal(SIGPIPE, SIG_IGN);
  attempt([&] { write_all(STDERR_FILENO, text.view()); });
}

void report_crash(Crash crash, ucontext_t* interrupted) {
  sigset_t interruptions;
  sigset_t before;
  sigemptyset(&interruptions);
  for (const int signal : {SIGSEGV, SIGBUS, crash.signal}) sigaddset(&interruptions, signal);
  pthread_sigmask(SIG_UNBLOCK, &interruptions, &before);
  {
    const AttemptTimer timer(crash.signal);
    record_backtrace(crash, interrupted);
    if (!send_to_daemon(crash)) print_crash(crash);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void handle_crash(int signal, siginfo_t* info, void* interrupted);

// A program may put the handler back without its flags, or call it from one of its own. Then it may get only
// its first argument.
bool has_crash_handler(int signal, int flags = 0) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_sigaction == handle_crash && (action.sa_flags & flags) == flags;
}

// The program's stack for signals may be too small for a report. Running over it would change the signal.
bool has_room_to_report() {
  constexpr std::uintptr_t needed = 16 << 10;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  return (stack.ss_flags & SS_ONSTACK) == 0 || std::uintptr_t(&stack) - std::uintptr_t(stack.ss_sp) >= needed;
}

void handle_crash(int signal, siginfo_t* info, void* interrupted) {
  const bool is_fault = has_crash_handler(signal, SA_SIGINFO) && info->si_code > 0;
  const bool will_recur =
      is_fault && info->si_code != SI_KERNEL && !(signal == SIGBUS && info->si_code == BUS_MCEERR_AO);
  if (getpid() == crash_watch.process) {
    const auto thread = pid_t(syscall(SYS_gettid));
    pid_t first = 0;
    if (crash_watch.reporter.compare_exchange_strong(first, thread)) {
      const bool has_address = is_fault && info->si_code != SI_KERNEL;
      if (has_room_to_report())
        report_crash(
            has_address ? Crash{signal, Crash::Cause::fault, std::uintptr_t(info->si_addr)} : Crash{signal},
            has_address ? static_cast<ucontext_t*>(interrupted) : nullptr);
    } else if (first != thread) {
      poll(nullptr, 0, 5000 * seconds_per_attempt);  // the first ends the process
    } else if (crash_watch.escape != nullptr) {
      siglongjmp(*crash_watch.escape, 1);
    }
  }
  // Either way the signal comes again once the handler has returned, so a core dump shows the program's
  // frame.
  std::signal(signal, SIG_DFL);
  if (!will_recur) raise(signal);
}

// It stays for good, and only the pages that a handler touches take memory. The program's handlers with
// SA_ONSTACK move here too, so it is as large as the usual stack.
void make_signal_stack() {
  constexpr std::size_t size = 8 << 20;
  constexpr std::size_t guard = 64 << 10;
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack = {mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0), 0,
           size};
  if (stack.ss_sp == MAP_FAILED) return;
  mprotect(stack.ss_sp, guard, PROT_NONE);
  sigaltstack(&stack, nullptr);
}

void take_crash_signals() {
  crash_watch.process = getpid();
  struct sigaction ours {};
  ours.sa_sigaction = handle_crash;
  sigfillset(&ours.sa_mask);
  // A handler on a stack of the program's may call abort(), as Rust's does, with no room left to enter
  // another.
  struct sigaction earlier {};
  sigaction(SIGSEGV, nullptr, &earlier);
  const bool leaves_abort =
      (earlier.sa_flags & SA_ONSTACK) != 0 && earlier.sa_handler != SIG_DFL && !has_crash_handler(SIGSEGV);
  for (const int signal : crash_signals) {
    if (signal == SIGABRT && leaves_abort) continue;
    ours.sa_flags = signal == SIGSEGV ? SA_SIGINFO | SA_ONSTACK : SA_SIGINFO;
    if (sigaction(signal, nullptr, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
      sigaction(signal, &ours, nullptr);
  }
  if (has_crash_handler(SIGSEGV)) make_signal_stack();
}

bool find_daemon() {
  const char* const number = std::getenv(ReportChannel::variable);
  const std::optional<int> socket = ReportChannel::socket_numbered(number != nullptr ? number : "");
  struct stat status {};
  if (!socket || fstat(*socket, &status) != 0) return false;
  crash_watch.socket = *socket;
  crash_watch.socket_inode = status.st_ino;
  return true;
}

void greet_daemon() {
  if (!find_daemon()) return;
  fcntl(crash_watch.socket, F_SETFD, FD_CLOEXEC);
  const std::string packet = to_bytes(ReportPacket::Kind::greeting) +
                             to_bytes(RankGreeting{crash_watch.process, has_crash_handler(SIGSEGV)});
  send(crash_watch.socket, packet.data(), packet.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

// A program that sets handlers keeps SIG_DFL until MPI starts. It may take only the signals that it finds so,
// as Rust's runtime does.
[[gnu::constructor]] void watch_for_early_crashes() {
  if (find_daemon() && !executable_imports("sigaction") && !executable_imports("signal"))
    take_crash_signals();
}

// After dlclose, the handler would lie in unmapped memory.
[[gnu::destructor]] void stop_watching_for_crashes() {
  if (crash_watch.process == 0) return;
  for (const int signal : crash_signals) {
    if (has_crash_handler(signal)) std::signal(signal, SIG_DFL);
  }
}

}  // namespace

void watch_for_crashes() {
  if (crash_watch.mpi_process == getpid()) return;
  crash_watch.mpi_process = getpid();
  take_crash_signals();
  greet_daemon();
}

void set_rank_for_crashes(int rank) {
  crash_watch.rank = rank;
  if (crash_watch.socket < 0) greet_daemon();  // after `env -i`, joining has brought its variable back
}

}  // namespace plait
