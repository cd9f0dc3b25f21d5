#include "launcher/elf/elf_file.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <set>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

// Reads only the parts that are asked for. A part that lies outside the file is empty.
class ElfReader {
 public:
  explicit ElfReader(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    file_.reset(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    size_ = status.st_size;
    if (const auto header = records<Elf64_Ehdr>(0, sizeof header_); !header.empty()) header_ = header[0];
  }

  bool is_elf() const {
    return std::memcmp(header_.e_ident, ELFMAG, SELFMAG) == 0 && header_.e_ident[EI_CLASS] == ELFCLASS64;
  }
  auto segments() const { return records<Elf64_Phdr>(header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr)); }
  auto sections() const { return records<Elf64_Shdr>(header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr)); }

  template <class Record>
  std::vector<Record> records(std::uint64_t offset, std::uint64_t bytes) const {
    if (offset > size_ || bytes > size_ - offset) return {};
    std::vector<Record> records(bytes / sizeof(Record));
    const std::size_t whole = records.size() * sizeof(Record);
    if (pread(file_.get(), records.data(), whole, static_cast<off_t>(offset)) != static_cast<ssize_t>(whole))
      return {};
    return records;
  }

  template <class Record>
  std::vector<Record> contents(const Elf64_Shdr& section) const {
    return records<Record>(section.sh_offset, section.sh_size);
  }

  // Calls `visit` with each named symbol of the tables of that type, its index, and its name.
  void for_each_symbol(Elf64_Word table_type, auto visit) const {
    const auto all = sections();
    for (const Elf64_Shdr& table : all) {
      if (table.sh_type != table_type || table.sh_link >= all.size()) continue;
      auto strings = contents<char>(all[table.sh_link]);
      strings.push_back('\0');
      const auto symbols = contents<Elf64_Sym>(table);
      for (std::size_t index = 0; index < symbols.size(); ++index) {
        const Elf64_Word name = symbols[index].st_name;
        if (name != 0 && name < strings.size())
          visit(symbols[index], index, std::string_view(&strings[name]));
      }
    }
  }

  // The indexes of the libraries' objects that the loader copies into a program.
  std::set<std::size_t> copied_symbols() const {
    const Elf64_Word copy = header_.e_machine == EM_AARCH64 ? R_AARCH64_COPY
                            : header_.e_machine == EM_PPC64 ? R_PPC64_COPY
                                                            : R_X86_64_COPY;
    std::set<std::size_t> indexes;
    for (const Elf64_Shdr& section : sections()) {
      if (section.sh_type != SHT_RELA) continue;
      for (const Elf64_Rela& relocation : contents<Elf64_Rela>(section)) {
        if (ELF64_R_TYPE(relocation.r_info) == copy) indexes.insert(ELF64_R_SYM(relocation.r_info));
      }
    }
    return indexes;
  }

  bool has_constant(std::string_view text) const {
    return std::ranges::any_of(sections(), [&](const Elf64_Shdr& section) {
      if (section.sh_type != SHT_PROGBITS ||
          (section.sh_flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR)) != SHF_ALLOC)
        return false;
      const auto bytes = contents<char>(section);
      return !bytes.empty() && memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
    });
  }

  std::string text_at(std::uint64_t offset) const {
    constexpr std::uint64_t longest = 32 << 10;
    const auto bytes = records<char>(offset, std::min(longest, size_ - offset));
    return {bytes.begin(), std::find(bytes.begin(), bytes.end(), '\0')};
  }

 private:
  FileDescriptor file_;
  std::uint64_t size_ = 0;
  Elf64_Ehdr header_{};
};

std::uint64_t offset_of_address(const std::vector<Elf64_Phdr>& segments, std::uint64_t address) {
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
      return segment.p_offset + (address - segment.p_vaddr);
    }
  }
  return 0;
}

std::vector<std::string> search_folders(std::string list, const std::string& path) {
  char resolved[PATH_MAX];
  const std::string_view file = realpath(path.c_str(), resolved) != nullptr ? resolved : path.c_str();
  const std::string_view origin = file.substr(0, file.rfind('/'));
  for (const std::string_view mark : {"$ORIGIN", "${ORIGIN}"}) {
    for (std::size_t at = 0; (at = list.find(mark, at)) != std::string::npos; at += origin.size()) {
      list.replace(at, mark.size(), origin);
    }
  }
  return split(list, ":");
}

// Where this process's own loader would look, which ends with the folders that it was built with.
std::vector<std::string> system_folders() {
  void* self = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  checked(dlinfo(self, RTLD_DI_SERINFOSIZE, &size), "list the loader's folders");
  std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
  checked(dlinfo(self, RTLD_DI_SERINFO, room.data()), "list the loader's folders");
  std::vector<std::string> folders;
  for (const Dl_serpath& path : std::span(&room[0].dls_serpath[0], size.dls_cnt))
    folders.emplace_back(path.dls_name);
  folders.emplace_back("/usr/local/lib");
  return folders;
}

std::optional<ElfFile> find_library(const std::string& name, const std::vector<std::string>& folders) {
  if (name.find('/') != name.npos) return read_elf(name);
  for (std::string path : folders) {
    if (auto library = read_elf(path.append("/").append(name))) return library;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ElfFile> read_elf(const std::string& path) {
  const ElfReader reader(path);
  if (!reader.is_elf()) return std::nullopt;
  const auto segments = reader.segments();
  if (segments.empty()) return std::nullopt;
  std::vector<Elf64_Dyn> entries;
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_DYNAMIC) entries = reader.records<Elf64_Dyn>(segment.p_offset, segment.p_filesz);
  }
  std::uint64_t strings = 0;
  for (const Elf64_Dyn& entry : entries) {
    if (entry.d_tag == DT_STRTAB) strings = offset_of_address(segments, entry.d_un.d_ptr);
  }

  ElfFile file{.path = path};
  for (const Elf64_Dyn& entry : entries) {
    if (entry.d_tag == DT_NULL) break;
    const auto text = [&] { return reader.text_at(strings + entry.d_un.d_val); };
    if (entry.d_tag == DT_NEEDED) file.needed.push_back(text());
    if (entry.d_tag == DT_RPATH) file.rpath = search_folders(text(), path);
    if (entry.d_tag == DT_RUNPATH) file.runpath = search_folders(text(), path);
  }
  if (!file.runpath.empty()) file.rpath.clear();
  return file;
}

DynamicSymbols dynamic_symbols(const std::string& path) {
  const ElfReader reader(path);
  if (!reader.is_elf()) return {};
  const std::set<std::size_t> copied = reader.copied_symbols();
  DynamicSymbols names;
  reader.for_each_symbol(SHT_DYNSYM, [&](const Elf64_Sym& symbol, std::size_t index, std::string_view name) {
    if (symbol.st_shndx != SHN_UNDEF && !copied.contains(index)) {
      names.defined.emplace_back(name);
    } else if (ELF64_ST_BIND(symbol.st_info) != STB_WEAK) {
      names.imported.emplace_back(name);
    }
  });
  return names;
}

MpiInside mpi_inside(const std::string& path) {
  const ElfReader reader(path);
  if (!reader.is_elf()) return MpiInside::none;
  bool defines_init = false;
  for (const Elf64_Word table_type : {SHT_DYNSYM, SHT_SYMTAB}) {
    reader.for_each_symbol(table_type, [&](const Elf64_Sym& symbol, std::size_t, std::string_view name) {
      defines_init |= symbol.st_shndx != SHN_UNDEF && name == "PMPI_Init";
    });
  }
  if (defines_init) return reader.has_constant("PLAIT_JOB_") ? MpiInside::plait : MpiInside::another;
  // Open MPI's name for a file of its messages outlasts `strip`. In two parts, or mpirun would have it too.
  return reader.has_constant(fmt::format("help-mpi-{}.txt", "runtime")) ? MpiInside::another
                                                                        : MpiInside::none;
}

std::vector<Dependency> dependencies_of(const ElfFile& program, const Environment& environment,
                                        const std::function<bool(std::string_view)>& follows) {
  const auto variable = environment.find("LD_LIBRARY_PATH");
  const auto library_path = split(variable == environment.end() ? "" : variable->second, ":");
  const std::vector<std::string> last_resort = system_folders();
  std::vector<Dependency> found;
  for (std::deque<ElfFile> waiting = {program}; !waiting.empty(); waiting.pop_front()) {
    const ElfFile& file = waiting.front();
    for (const std::string& name : file.needed) {
      if (std::any_of(found.begin(), found.end(), [&](const auto& known) { return known.name == name; }))
        continue;
      auto library = file.runpath.empty() ? find_library(name, file.rpath) : std::nullopt;
      if (!library) library = find_library(name, library_path);
      if (!library) library = find_library(name, file.runpath);
      if (!library) library = find_library(name, last_resort);
      found.push_back({name, library ? library->path : ""});
      if (!library || (follows != nullptr && !follows(name))) continue;
      library->rpath.insert(library->rpath.end(), file.rpath.begin(), file.rpath.end());
      waiting.push_back(*std::move(library));
    }
  }
  return found;
}

}  // namespace plait
