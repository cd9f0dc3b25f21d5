#include "base/huge_pages.hpp"

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>

namespace plait {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// The memory is real. The kernel's settings and the move itself are stand-ins, so any kernel will do.
class HugePagesTest : public testing::Test {
 protected:
  static constexpr std::size_t page = 2 << 20;

  HugePagesTest() {
    std::filesystem::create_directories(settings);
    set("enabled", "always [madvise] never");
    set("defrag", "always defer [defer+madvise] madvise never");
    set("hpage_pmd_size", "2097152");
    remap(MAP_PRIVATE);
    std::memset(start, 1, 4 * page);
  }
  ~HugePagesTest() override {
    munmap(space, 5 * page);
    std::filesystem::remove_all(root);
  }

  void set(const char* name, const char* value) const { std::ofstream(settings + name) << value << '\n'; }
  void remap(int sharing) const {
    ASSERT_EQ(mmap(start, 4 * page, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
              start);
    madvise(start, 4 * page, MADV_NOHUGEPAGE);
  }
  // Returns what the last use did.
  bool use(std::size_t begin, std::size_t end, int times) {
    if (!pages) {
      pages.emplace(root, [this](std::span<std::byte> range) {
        moved.push_back((range.data() - start) / page);
        return kernel_can_move;
      });
    }
    while (--times > 0) pages->note_use({start + begin, end - begin});
    return pages->note_use({start + begin, end - begin});
  }

  const std::string root = testing::TempDir() + "huge-pages-" + std::to_string(getpid());
  const std::string settings = root + "/kernel/mm/transparent_hugepage/";
  void* const space = mmap(nullptr, 5 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::byte* const start = static_cast<std::byte*>(space) + -reinterpret_cast<std::uintptr_t>(space) % page;
  std::vector<std::size_t> moved;
  bool kernel_can_move = true;
  std::optional<HugePages> pages;
};

TEST_F(HugePagesTest, MovesWhatLiesWhollyInABufferThatComesBack) {
  use(16, 4 * page - 16, 2);
  EXPECT_THAT(moved, IsEmpty());
  use(16, 4 * page - 16, 1);
  EXPECT_THAT(moved, ElementsAre(1, 2));
}

TEST_F(HugePagesTest, SaysWhetherMostOfABufferHasMoved) {
  EXPECT_FALSE(use(0, page, 2));
  EXPECT_TRUE(use(0, page, 1));
  EXPECT_TRUE(use(page / 2, page + page / 4, 1));
  EXPECT_FALSE(use(page / 2, 2 * page, 1));
  kernel_can_move = false;
  EXPECT_FALSE(use(3 * page, 4 * page, 3));
}

TEST_F(HugePagesTest, JoinsNeighbouringBuffers) {
  use(0, page / 2, 10);
  EXPECT_THAT(moved, IsEmpty());
  use(page / 2, page, 1);
  EXPECT_THAT(moved, ElementsAre(0));
}

TEST_F(HugePagesTest, TriesAgainEverMoreRarely) {
  use(0, page, 1000);
  EXPECT_THAT(moved, ElementsAre(0, 0, 0));
}

TEST_F(HugePagesTest, LeavesMemoryThatIsAbsentOrShared) {
  madvise(start + page / 2, page / 2, MADV_DONTNEED);
  use(0, page, 3);
  remap(MAP_SHARED);
  std::memset(start, 1, 4 * page);
  use(page, 2 * page, 3);
  EXPECT_THAT(moved, IsEmpty());
}

TEST_F(HugePagesTest, ObeysASystemThatWantsNone) {
  set("enabled", "always madvise [never]");
  use(0, page, 3);
  EXPECT_THAT(moved, IsEmpty());
}

TEST_F(HugePagesTest, ObeysASystemThatWantsNoWaitForThem) {
  set("defrag", "always [defer] defer+madvise madvise never");
  use(0, page, 3);
  EXPECT_THAT(moved, IsEmpty());
}

}  // namespace
}  // namespace plait
