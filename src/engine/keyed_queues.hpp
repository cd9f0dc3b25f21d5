#pragma once

#include <cstddef>
#include <vector>

#include "base/fault.hpp"
#include "engine/envelope.hpp"

namespace plait {

// An item's place in a KeyedQueues.
template <class Item>
struct QueueLink {
  Envelope key;
  QueueLink* next = nullptr;  // a ring of the links with this key, oldest first
  QueueLink* previous = nullptr;
  QueueLink* next_key = nullptr;  // in the oldest link only: the next ring in the bucket
  Item* item = nullptr;
};

// A first-in, first-out queue for each envelope. No operation depends on how much is queued.
template <class Item>
class KeyedQueues {
 public:
  using Link = QueueLink<Item>;

  bool empty() const { return keys_ == 0; }

  void push(Link& link) {
    Link*& front = place_of(link.key);
    if (front != nullptr) {
      link.next = front;
      link.previous = front->previous;
      link.previous->next = front->previous = &link;
      return;
    }
    front = link.next = link.previous = &link;
    link.next_key = nullptr;
    if (++keys_ > mask_) [[unlikely]]
      grow();
  }

  Item* front(const Envelope& key) {
    const Link* link = place_of(key);
    return link != nullptr ? link->item : nullptr;
  }

  Item* pop(const Envelope& key) {
    Link*& front = place_of(key);
    if (front == nullptr) return nullptr;
    Item* item = front->item;
    unlink(front, *front);
    return item;
  }

  void remove(Link& link) { unlink(place_of(link.key), link); }

 private:
  std::size_t bucket_of(const Envelope& key) const {
    const std::uint64_t ids = std::uint64_t{std::uint32_t(key.source)} << 32 | std::uint32_t(key.tag);
    const std::uint64_t mixed = (key.context * 0xff51afd7ed558ccd + ids) * 0x9e3779b97f4a7c15;
    return mixed >> shift_;
  }

  // The pointer to the front of the key's queue; it is null, at the end of a bucket, if there is no queue.
  Link*& place_of(const Envelope& key) {
    Link** place = &buckets_[bucket_of(key)];
    while (*place != nullptr && (*place)->key != key) place = &(*place)->next_key;
    return *place;
  }

  void unlink(Link*& front, Link& link) {
    if (link.next == &link) {
      front = link.next_key;
      --keys_;
      return;
    }
    link.previous->next = link.next;
    link.next->previous = link.previous;
    if (front != &link) return;
    link.next->next_key = link.next_key;
    front = link.next;
  }

  // Without the memory for it, buckets only get longer.
  [[gnu::noinline]] void grow() noexcept {
    std::vector<Link*> old;
    unless_out_of_memory([&] { old.resize(buckets_.size() * 4); });
    if (old.empty()) return;
    old.swap(buckets_);
    mask_ = buckets_.size() - 1;
    shift_ -= 2;
    for (Link* front : old) {
      while (front != nullptr) {
        Link* rest = front->next_key;
        Link*& bucket = buckets_[bucket_of(front->key)];
        front->next_key = bucket;
        bucket = front;
        front = rest;
      }
    }
  }

  std::vector<Link*> buckets_ = std::vector<Link*>(16);
  std::size_t mask_ = 15;
  int shift_ = 60;
  std::size_t keys_ = 0;
};

}  // namespace plait
