#include "base/fault.hpp"

namespace plait {

Fault Fault::of_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return {error.error_class(), [&] { return error.what(); }};
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  } catch (const std::exception& error) {
    return {ErrorClass::other, [&] { return error.what(); }};
  } catch (...) {
    return {ErrorClass::other, "an exception of an unknown type was thrown"};
  }
}

}  // namespace plait
