// A kernel drops a call to a listener whose backlog is full without a word, just as a firewall does. A probe
// tells the two apart: it is a call to the same port that the kernel answers whatever the backlog.
//
// A probe is marked by a tiny window in its SYN. A filter steers those to a second listener on the port,
// which accepts only connections that have sent data. Probes send none, so its backlog stays empty.
#pragma once

#include "base/file_descriptor.hpp"

namespace plait {

// The second listener, which needs no attention. It is empty where the kernel cannot steer; probes are then
// ordinary calls. Throws only a Shortage.
FileDescriptor answer_probes_for(int listener);

// Makes a probe of a socket that has yet to connect. It has its answer once it is connected.
void mark_as_probe(int socket);

}  // namespace plait
