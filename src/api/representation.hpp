#pragma once

#include <optional>
#include <string>

#include "api/datatype_object.hpp"
#include "io/access.hpp"

namespace plait::api {

// A way to store data in a file: what MPI calls a data representation. It is never destroyed. Its functions
// may run the program's code, and so are for use inside a Guard.
class Representation {
 public:
  static const Representation& native();
  // Throws if there is none.
  static const Representation& named(std::string_view name);

  explicit Representation(std::string name) : name_(std::move(name)) {}
  virtual ~Representation() = default;

  const std::string& name() const { return name_; }
  // As a file stores it.
  virtual LayoutPtr stored_layout(const Datatype& type) const { return type.layout; }
  // Nothing if the bytes of `count` items at `address` move as they are.
  virtual std::optional<io::Conversion> conversion(io::Direction /*direction*/, const void* /*address*/,
                                                   Count /*count*/, Datatype& /*type*/) const {
    return std::nullopt;
  }

 private:
  std::string name_;
};

}  // namespace plait::api
