#pragma once

#include <algorithm>
#include <array>
#include <deque>

#include "api/objects/activity.hpp"

namespace plait::api {

// Tells whether one of many requests is complete, without looking at them: the engine reports it.
class CompletionWatch {
 public:
  // For a request that is active. It must outlast the watch.
  void add(const Request& request) { watchers_.emplace_back(*this, request).resume(); }

  bool has_seen_one() const {
    return has_seen_one_ ||
           std::ranges::any_of(unreported_, [](const Watcher& each) { return is_complete(each.request); });
  }

 private:
  struct Watcher final : Waiter, ListHook<Watcher> {
    Watcher(CompletionWatch& of, const Request& request) : watch(of), request(request) {}

    void resume() override {
      if (is_complete(request)) {
        watch.has_seen_one_ = true;
      } else if (Request* part = open_part()) {
        part->notify(*this);
      } else {
        watch.unreported_.push_back(*this);
      }
    }

    // A request of the engine that must be done first, and that has no waiter yet.
    Request* open_part() const {
      for (const Request* part : request.done() ? activity_of(request)->parts() : Parts{&request}) {
        if (part != nullptr && !part->done() && part->waiter == nullptr) return const_cast<Request*>(part);
      }
      return nullptr;
    }

    CompletionWatch& watch;
    const Request& request;
  };
  using Parts = std::array<const Request*, 2>;

  std::deque<Watcher> watchers_;
  IntrusiveList<Watcher, Watcher> unreported_;  // activities that name no such part
  bool has_seen_one_ = false;
};

}  // namespace plait::api
