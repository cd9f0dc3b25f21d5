// BBR paces a connection with timers, by a round trip that a busy peer's late acknowledgments inflate. On a
// cluster's network that holds a message up for milliseconds. The kernel goes on pacing a connection that has
// ever had BBR, so it must begin without.
#pragma once

#include <string>
#include <string_view>

namespace plait {

std::string congestion_control_of(int socket);
// Before a socket connects, or for a listener: replaces BBR with Reno, which is open to every user.
void avoid_pacing(int socket);
// Undoes that. `systems_choice` is the congestion control of a new socket.
void allow_pacing(int socket, std::string_view systems_choice);

}  // namespace plait
