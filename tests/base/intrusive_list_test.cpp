#include "base/intrusive_list.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

namespace plait {
namespace {

struct Item : ListHook<> {
  explicit Item(int of) : number(of) {}
  int number;
};

std::vector<int> numbers_in(const IntrusiveList<Item>& list) {
  std::vector<int> numbers;
  for (const Item& item : list) numbers.push_back(item.number);
  return numbers;
}

TEST(IntrusiveList, LosesAnItemThatIsDestroyedOrGoesElsewhere) {
  IntrusiveList<Item> list;
  IntrusiveList<Item> other;
  Item first(1);
  auto second = std::make_unique<Item>(2);
  Item third(3);
  for (Item* item : {&first, second.get(), &third}) list.push_back(*item);
  const Item copy = first;
  EXPECT_FALSE(copy.is_linked());
  second.reset();
  EXPECT_EQ(numbers_in(list), (std::vector{1, 3}));
  for (Item& item : list) other.push_back(item);
  EXPECT_TRUE(list.empty());
  EXPECT_EQ(numbers_in(other), (std::vector{1, 3}));
}

TEST(IntrusiveList, LetsGoOfItemsThatOutliveIt) {
  Item item(1);
  IntrusiveList<Item>().push_back(item);
  EXPECT_FALSE(item.is_linked());
}

}  // namespace
}  // namespace plait
