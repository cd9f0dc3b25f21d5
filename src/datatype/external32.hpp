#pragma once

#include "datatype/layout.hpp"

namespace plait {

// Convert `count` items to and from MPI's portable form, which takes count * layout.external_size() bytes.
void pack_external32(const void* address, Count count, const Layout& layout, std::byte* out);
void unpack_external32(const std::byte* in, void* address, Count count, const Layout& layout);

// The same for some of the packed bytes of `buffer`, which holds items of `layout`. They begin and end
// between two elements, and a pair counts as one.
void pack_external32(const Buffer& buffer, const Layout& layout, Bounds packed, std::byte* out);
void unpack_external32(const std::byte* in, const Buffer& buffer, const Layout& layout, Bounds packed);

}  // namespace plait
