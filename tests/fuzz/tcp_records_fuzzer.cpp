// Feeds a frame connection's decoder any stream, cut at any places. How it is cut must not change what comes
// out.

// Links: plait_tcp

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "transports/tcp/records.hpp"

namespace {

using plait::tcp::RecordDecoder;

struct Decoded {
  std::vector<std::vector<std::byte>> frames;
  RecordDecoder::Found ending = RecordDecoder::Found::nothing;

  bool operator==(const Decoded&) const = default;
};

Decoded decode(std::span<const std::byte> stream, std::size_t piece) {
  static plait::tcp::RecordPools pools;
  RecordDecoder decoder(pools);
  Decoded result;
  while (!stream.empty() && result.ending == RecordDecoder::Found::nothing) {
    const std::span<std::byte> room = decoder.room();
    if (room.empty()) std::abort();
    const std::size_t size = std::min({piece, room.size(), stream.size()});
    std::copy_n(stream.begin(), size, room.begin());
    stream = stream.subspan(size);
    decoder.filled(size);
    std::span<const std::byte> frame;
    while ((result.ending = decoder.next(frame)) == RecordDecoder::Found::frame ||
           result.ending == RecordDecoder::Found::chunk_part) {
      if (frame.size() > plait::tcp::max_frame || reinterpret_cast<std::uintptr_t>(frame.data()) % 8 != 0)
        std::abort();
      result.frames.emplace_back(frame.begin(), frame.end());
    }
  }
  return result;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  // Repeating the input, up to 256 KiB, lets a short one reach the end of the decoder's buffer.
  const std::span body = std::as_bytes(std::span(data, size).subspan(2));
  std::vector<std::byte> stream(body.begin(), body.end());
  for (int i = 0; i < data[0] % 16 && stream.size() <= 128 * 1024; ++i) {
    stream.resize(2 * stream.size());
    std::copy_n(stream.begin(), stream.size() / 2, stream.begin() + std::ssize(stream) / 2);
  }
  if (decode(stream, 1 + data[1] * data[1]) != decode(stream, stream.size())) std::abort();
  return 0;
}
