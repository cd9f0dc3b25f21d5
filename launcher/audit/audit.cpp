// An audit library for glibc's loader (see rtld-audit(7)). It answers each request for an MPI library with
// Plait's, whatever an RPATH, LD_LIBRARY_PATH or the request's own path says.

#include <link.h>

#include <iterator>

#include "base/pmi_names.hpp"
#include "launcher/audit/direct_calls.hpp"
#include "launcher/audit/dynamic_section.hpp"
#include "launcher/audit/process.hpp"
#include "launcher/audit/static_tls.hpp"
#include "launcher/audit/system_call.hpp"
#include "launcher/elf/mpi_names.hpp"

namespace plait::audit {
namespace {

// The name that Plait would have the library under: libmpi.so.40 for libmpi.so.40.30.4, and also for a Python
// wheel's private libmpi-1f2e3d4c.so.40.30.4.
Text soname_of(std::string_view file_name) {
  return Text(before(before(file_name, ".so"), "-"), ".so.", before(after(file_name, ".so."), "."));
}

std::string_view folder_of(std::string_view path) {
  path.remove_suffix(file_name_of(path).size());
  return path;
}

bool uses_cxx_bindings(const link_map& object) {
  if (object.l_ld == nullptr) return false;
  std::string_view strings = dynamic_strings(object);
  bool needs_them = false;
  for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry)
    needs_them |= entry->d_tag == DT_NEEDED && is_cxx_bindings_library(strings.data() + entry->d_un.d_val);
  while (needs_them && !strings.empty()) {
    const std::string_view symbol = before(strings, {"\0", 1});
    if (shows_use_of_cxx_bindings(symbol)) return true;
    strings.remove_prefix(symbol.size() < strings.size() ? symbol.size() + 1 : strings.size());
  }
  return false;
}

// The loader holds its lock while it calls any of this.
class Auditor {
 public:
  void begin(char** arguments, char** variables) {
    const std::string_view list = before(value_in(variables, "LD_AUDIT"), audit_library);
    const std::size_t start = list.rfind(':') + 1;
    folder_.assign(std::string_view(list.data() + start, list.size() - start));
    program_.assign(*arguments != nullptr ? *arguments : "the program");
    library_path_ = value_in(variables, "LD_LIBRARY_PATH");
    daemon_.find_in(variables);
    static_tls_.begin(arguments, variables);
  }

  void libraries_are_loaded() {
    if (is_running_) return;
    is_running_ = true;
    if (interface_in_use() != nullptr) return;
    // The daemon looks for a static MPI in it. The usual commands of a script are too small to hold one.
    constexpr std::size_t size_of_any_mpi = 2 << 20;
    const OpenFile program("/proc/self/exe");
    if (char byte = 0; program.read(byte, size_of_any_mpi)) daemon_.tell_of_file(program.real_path().view());
  }

  const char* library_for(const char* request, const link_map& requester) {
    const MpiInterface* interface = may_be_mpi_library(file_name_of(request)) ? choose(request) : nullptr;
    if (interface == nullptr) return request;
    Use& use = use_of(*interface);
    if (use.c_library == nullptr && !is_plaits(requester)) use.first_user.assign(name_of(requester));
    return choice_.c_str();
  }

  void loaded(const link_map& object) {
    if (!is_running_ && *object.l_name != '\0') static_tls_.make_room_for(object.l_name);
    if (system_folder_.empty() && file_name_of(object.l_name) == "libc.so.6")
      system_folder_ = folder_of(object.l_name);
    if (const MpiInterface* interface = interface_of(object)) return begin_use(*interface, object);
    if (is_plaits(object)) return;
    if (may_be_mpi_library(file_name_of(object.l_name))) daemon_.tell_of_file(object.l_name);
    if (!uses_cxx_bindings(object)) return;
    daemon_.warn("cxx-classes", Text(name_of(object), cxx_bindings_refusal));
    // Later the loader refuses it for its symbols, and the program may do without.
    if (!is_running_) system_call(SYS_exit_group, 126);
  }

  void unloaded(const link_map& object) {
    for (Use& use : uses_) {
      if (use.c_library == &object) use.c_library = nullptr;
    }
  }

 private:
  struct Use {
    const link_map* c_library = nullptr;
    Text first_user;
  };

  Use& use_of(const MpiInterface& interface) { return uses_[&interface - mpi_interfaces]; }
  std::string_view name_of(const link_map& object) const {
    return *object.l_name != '\0' ? object.l_name : program_.view();
  }

  const MpiInterface* folder_with(const link_map& object) const {
    const std::string_view name = file_name_of(object.l_name);
    if (!may_be_mpi_library(name)) return nullptr;
    for (const MpiInterface& interface : mpi_interfaces) {
      if (Text(folder_, interface.folder, "/", name).view() == object.l_name) return &interface;
    }
    return nullptr;
  }
  bool is_plaits(const link_map& object) const { return folder_with(object) != nullptr; }
  // Of which it is the C library.
  const MpiInterface* interface_of(const link_map& object) const {
    const MpiInterface* interface = folder_with(object);
    return interface != nullptr && interface->c_library == file_name_of(object.l_name) ? interface : nullptr;
  }

  const MpiInterface* interface_in_use() {
    for (const MpiInterface& interface : mpi_interfaces) {
      if (use_of(interface).c_library != nullptr) return &interface;
    }
    return nullptr;
  }

  // These leave the library's path in `choice_`.
  const MpiInterface* find(std::string_view soname) {
    for (const MpiInterface& interface : mpi_interfaces) {
      choice_.assign(folder_, interface.folder, "/", soname);
      if (OpenFile(choice_.c_str())) return &interface;
    }
    return nullptr;
  }
  const MpiInterface* choose(const char* request) {
    const std::string_view name = file_name_of(request);
    if (name != request) return replace_file(request);
    if (name == "libmpi.so") return find(interface_of_link_name().c_library);
    return name.ends_with(".so") ? find(name) : find(soname_of(name).view());
  }
  // A module may try several paths to learn which MPI is installed.
  const MpiInterface* replace_file(const char* path) {
    const OpenFile file(path);
    if (!file) return nullptr;
    if (const MpiInterface* interface = find(soname_of(file_name_of(path)).view())) return interface;
    return find(soname_of(file_name_of(file.real_path().view())).view());
  }

  // The name libmpi.so fits any MPI. Rmpi means by it the one that it is linked to. A Python package means
  // the one that the loader would find, for which its modules were built: in conda's tree, on the path, or
  // the system's.
  const MpiInterface& interface_of_link_name() {
    if (const MpiInterface* in_use = interface_in_use()) return *in_use;
    const Text beside_program(folder_of(OpenFile("/proc/self/exe").real_path().view()), "../lib");
    for (std::string_view folders : {beside_program.view(), library_path_, system_folder_}) {
      for (; !folders.empty(); folders = after(folders, ":")) {
        if (folders.starts_with(Text(folder_, "/plait/").view())) continue;
        const Text path(before(folders, ":"), "/libmpi.so");
        if (const MpiInterface* interface = replace_file(path.c_str())) return *interface;
      }
    }
    return mpich_interface;
  }

  // It ends nothing, since a process may well load a library whose MPI it never calls.
  void begin_use(const MpiInterface& interface, const link_map& c_library) {
    if (const MpiInterface* other = interface_in_use(); other != nullptr && other != &interface) {
      daemon_.warn(
          two_interfaces_topic,
          Text("two MPI interfaces are in one process: ", use_of(*other).first_user, " needs ", other->title,
               ", and ", use_of(interface).first_user, " ", interface.title, two_interfaces_remedy));
    }
    use_of(interface).c_library = &c_library;
  }

  Text folder_;  // Plait's lib
  std::string_view library_path_;
  std::string_view system_folder_;
  Text program_;
  Text choice_;
  Use uses_[std::size(mpi_interfaces)];
  Daemon daemon_;
  StaticTls static_tls_;
  bool is_running_ = false;
};

constinit Auditor auditor;
constinit bool loader_slows_calls = false;  // see call_directly
constinit std::size_t page_size = 0;

[[gnu::constructor]] void begin_audit(int /*count*/, char** arguments, char** variables) {
  page_size = auxiliary_value(variables, AT_PAGESZ);
  auditor.begin(arguments, variables);
}

// The loader sets each cookie to that at first.
const link_map& object_of(const uintptr_t* cookie) { return *reinterpret_cast<const link_map*>(*cookie); }

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// The calls below are the same in all versions. The second came with glibc 2.35, and with updates of RHEL 8
// and 9.
unsigned la_version(unsigned version) {
  loader_slows_calls = version < 2;
  return version;
}

char* la_objsearch(const char* name, uintptr_t* requester, unsigned step) {
  return const_cast<char*>(step == LA_SER_ORIG ? auditor.library_for(name, object_of(requester)) : name);
}

unsigned la_objopen(link_map* object, Lmid_t /*name_space*/, uintptr_t* /*cookie*/) {
  auditor.loaded(*object);
  return loader_slows_calls ? LA_FLG_BINDFROM | LA_FLG_BINDTO : 0;
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/, uintptr_t* caller, uintptr_t* /*callee*/,
                       unsigned* flags, const char* name) {
  if ((*flags & LA_SYMB_DLSYM) == 0) call_directly(object_of(caller), name, symbol->st_value, page_size);
  return symbol->st_value;
}

unsigned la_objclose(uintptr_t* cookie) {
  auditor.unloaded(object_of(cookie));
  return 0;
}

void la_activity(uintptr_t* /*cookie*/, unsigned state) {
  if (state == LA_ACT_CONSISTENT) auditor.libraries_are_loaded();
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace plait::audit
