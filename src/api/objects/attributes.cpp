#include "api/objects/attributes.hpp"

#include "api/objects/process.hpp"
#include "runtime/driver.hpp"

namespace plait::api {

std::shared_ptr<const AttributeKey> Keyval::share() {
  return {std::make_shared<Ref<Keyval>>(*this), &callbacks};
}

void copy_attributes(const Object& original, const Attributes& from, const Object& copy, Attributes& to) {
  const Driver::Guard guard(*process.driver);
  try {
    from.copy_to(original.id(), to);
  } catch (...) {
    to.clear(copy.id());
    throw;
  }
}

void clear_attributes(const Object& owner, Attributes& attributes) {
  const Driver::Guard guard(*process.driver);
  attributes.clear(owner.id());
}

}  // namespace plait::api
