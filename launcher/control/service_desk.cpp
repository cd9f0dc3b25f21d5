#include "launcher/control/service_desk.hpp"

#include <sys/socket.h>

#include <cerrno>

namespace plait {

ServiceDesk::ServiceDesk(EventLoop& loop, FileDescriptor listener, SendMessage send, OnCall on_call)
    : loop_(loop), listener_(std::move(listener)), send_(std::move(send)), on_call_(std::move(on_call)) {
  calling_ = loop_.when_readable(listener_.get(), [this] { accept_caller(); });
}

void ServiceDesk::accept_caller() {
  FileDescriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!socket) fail_if_shortage("accept a rank's call");
  const std::optional<pid_t> caller = own_users_process(socket.get());
  if (!caller) return;
  const int number = ++last_number_;
  Line& line = lines_[number] = {.socket = std::move(socket), .caller = *caller};
  line.readable = loop_.when_readable(line.socket.get(), [this, number] { read(number); });
  read(number);
}

void ServiceDesk::read(int number) {
  Line& line = lines_.at(number);
  const std::optional<std::string> frame = line.frames.next(line.socket.get());
  if (!frame && !line.frames.has_ended()) return;
  if (frame && !line.matter && take_call(number, *frame)) return;
  const bool was_for_spawn = line.matter == ServiceCall::Matter::spawn;
  lines_.erase(number);
  if (was_for_spawn) send_(message::SpawnLineClosed{.line = number, .keeps_job = frame.has_value()});
}

// Returns whether the line stays open.
bool ServiceDesk::take_call(int number, const std::string& frame) {
  Line& line = lines_.at(number);
  ServiceCall call;
  try {
    call = Decoder(frame).next<ServiceCall>();
  } catch (const Error&) {
    return false;
  }
  line.matter = call.matter;
  if (call.matter == ServiceCall::Matter::spawn) {
    send_(message::SpawnWanted{number, std::move(call)});
    return true;
  }
  on_call_(call, line.caller);
  if (call.matter != ServiceCall::Matter::deaths) return false;
  write(line, deaths_);
  return true;
}

void ServiceDesk::tell(const message::SpawnAnswer& answer) {
  if (const auto line = lines_.find(answer.line); line != lines_.end())
    write(line->second, frame_of(to_bytes(answer.news)));
}

void ServiceDesk::announce(const message::Deaths& news) {
  std::string frames;
  for (const Death& death : news.deaths) frames += frame_of(to_bytes(death));
  deaths_ += frames;
  for (auto& [number, line] : lines_) {
    if (line.matter == ServiceCall::Matter::deaths) write(line, frames);
  }
}

// If the caller has gone, the next read says so.
void ServiceDesk::write(Line& line, std::string_view frames) {
  line.unsent += frames;
  if (line.unsent.empty()) return;
  const ssize_t length = ::send(line.socket.get(), line.unsent.data(), line.unsent.size(), MSG_NOSIGNAL);
  if (length >= 0 || errno != EAGAIN) line.unsent.erase(0, length >= 0 ? length : line.unsent.size());
  if (line.unsent.empty()) {
    line.writable.reset();
  } else if (!line.writable) {
    line.writable = loop_.when_writable(line.socket.get(), [this, &line] { write(line, {}); });
  }
}

}  // namespace plait
