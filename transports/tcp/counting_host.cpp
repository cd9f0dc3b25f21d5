#include "transports/tcp/counting_host.hpp"

#include "transports/tcp/rail.hpp"

namespace plait::tcp {

std::byte* CountingHost::chunk_destination(Rail& rail, const ChunkHeader& header) {
  std::byte* const destination = host_.chunk_destination(rail, header);
  if (destination == nullptr) static_cast<TcpRail&>(rail).note_chunk_received();
  return destination;
}

void CountingHost::chunk_landed(Rail& rail, const ChunkHeader& header) {
  static_cast<TcpRail&>(rail).note_chunk_received();
  host_.chunk_landed(rail, header);
}

void CountingHost::chunk_sent(Rail& rail, const ChunkHeader& header) {
  static_cast<TcpRail&>(rail).note_chunk_sent();
  host_.chunk_sent(rail, header);
}

}  // namespace plait::tcp
