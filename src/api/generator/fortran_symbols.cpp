#include "api/generator/fortran_symbols.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace plait::generator {
namespace {

std::string upper_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return text;
}

// In lower case. Open MPI 4 had the persistent collectives before the standard did.
Symbols prefixes_of(const Function& form, Twin twin, Interface interface) {
  Symbols prefixes = {lower_case(prefix_of(form, twin))};
  if (interface == Interface::openmpi && form.manner == Manner::persistent)
    prefixes.emplace_back(twin == Twin::pmpi ? "pmpix_" : "mpix_");
  return prefixes;
}

Symbols names_of(const Function& form) {
  Symbols names = {lower_case(form.name)};
  for (const std::string& alias : form.traits.aliases) names.push_back(lower_case(alias));
  return names;
}

const char* f08_suffix(const Function& form) { return has_buffer(form) ? "_f08ts" : "_f08"; }

// The vendors' predefined callbacks are procedures of a module.
Symbols callback_symbols(const Function& form) {
  Symbols symbols;
  for (const std::string& name : names_of(form)) symbols.push_back("__mpi_f08_callbacks_MOD_mpi_" + name);
  return symbols;
}

Symbols mpich_f08_symbols(const Function& form, Twin twin) {
  std::string prefix = lower_case(prefix_of(form, twin)), name = lower_case(form.name);
  if (name.starts_with("status_f")) return {"__mpi_f08_types_MOD_" + prefix + name};
  if (twin == Twin::pmpi) prefix.insert(prefix.size() - 1, "r");
  Symbols symbols = {prefix + name + f08_suffix(form) + "_"};
  // The names in MPICH 4.0.
  if (name.starts_with("remove_error_"))
    symbols.push_back(prefix + "delete" + name.substr(name.find('_')) + "_f08_");
  if (form.is_large)
    symbols.push_back(prefix + name.substr(0, name.size() - 2) + f08_suffix(form) + "_large_");
  return symbols;
}

}  // namespace

// Compilers spell an external name in one of four ways.
Symbols f90_symbols(const Function& form, Twin twin, Interface interface) {
  if (!is_in_f90(form)) return {};
  Symbols symbols;
  for (const std::string& prefix : prefixes_of(form, twin, interface)) {
    for (const std::string& name : names_of(form)) {
      const std::string lower = prefix + name;
      symbols.insert(symbols.end(), {lower, lower + "_", lower + "__", upper_case(lower)});
    }
  }
  return symbols;
}

Symbols f08_symbols(const Function& form, Twin twin, Interface interface) {
  if (!is_in_f08(form)) return {};
  if (form.traits.external)
    return interface != Interface::standard && twin == Twin::mpi ? callback_symbols(form) : Symbols{};
  if (interface == Interface::mpich) return mpich_f08_symbols(form, twin);
  if (interface == Interface::standard)
    return {has_buffer(form) ? binding_label(form, twin) : lower_case(specific_name(form, twin)) + "_"};
  if (form.is_large) return {};
  Symbols symbols = prefixes_of(form, twin, interface);
  for (std::string& symbol : symbols) symbol += lower_case(form.name) + "_f08_";
  return symbols;
}

bool passes_descriptors(const Function& form, Interface interface) {
  return has_buffer(form) && interface != Interface::openmpi;
}

std::string specific_name(const Function& form, Twin twin) {
  return prefix_of(form, twin) + form.name + f08_suffix(form);
}

std::string binding_label(const Function& form, Twin twin) {
  return prefix_of(form, twin) + form.name + "_cfi";
}

}  // namespace plait::generator
