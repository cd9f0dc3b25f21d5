// No call on a window or a file waits for ever after a death, whatever the other survivors do next.
#include "io/management.hpp"
#include "tests/deaths/deaths.hpp"
#include "tests/io_model/sim_file.hpp"

namespace plait::test {
namespace {

using rma::LockType, rma::SimProcess, rma::Window;

// Gives whether the step has met a death. It must meet nothing else.
bool meets_death(const std::function<void()>& step) {
  try {
    step();
    return false;
  } catch (const Error& error) {
    if (error.error_class() != ErrorClass::process_failed) throw;
    return true;
  }
}

int play_program(const std::vector<int>& hosts, const Killings& killings,
                 const SimProcess::Program& program) {
  sim::Scenario scenario = tolerant(hosts, killings.front().steps + 1);
  scenario.delivered_data_may_change = true;
  rma::SimJob job(scenario);
  arrange(job.simulation, killings);
  EXPECT_EQ(job.run(program), "");
  const int deaths = spare_the_rest(job.simulation, killings);
  for (const int rank : survivors_in(job.simulation)) {
    for (const Peer* peer : job.simulation.engine(rank).peers().known())
      EXPECT_TRUE(!peer->is_lost() || job.simulation.is_dead(peer->id())) << peer->loss().message();
  }
  return deaths;
}

class WindowDeaths : public testing::Test {
 protected:
  using Epochs = std::function<void(SimProcess&, Window&)>;
  static constexpr Count large = 20'000;

  // A rank goes straight to MPI_Win_free at its first error.
  void sweep(const Epochs& epochs) {
    const auto program = [&](SimProcess& process) {
      Window* window = nullptr;
      if (meets_death([&] { window = &process.make_window({rma::Flavor::allocated, nullptr, large, 1}); }))
        return;
      meets_death([&] { epochs(process, *window); });
      EXPECT_TRUE(!meets_death([&] { process.free(*window); }) || window->is_broken());
    };
    int victim = 0;
    for (const std::vector<int>& hosts : {std::vector{0, 0, 0}, {0, 1, 2}, {0, 0, 1}}) {
      const Play play = [&](const Killings& killings) { return play_program(hosts, killings, program); };
      EXPECT_GT(kill_at_each_step(victim++, play, 3), 0);
    }
  }

  void access(SimProcess& process, Window& window, int target) {
    std::byte* own = memory_[process.rank].data();
    window.put(process, Buffer::dense(own, large / 2), {target, large / 2, large / 2, *byte_});
    window.get(process, Buffer::dense(own + large / 2, 8), {target, 0, 8, *byte_});
  }

 private:
  const LayoutPtr byte_ = Layout::of(Element::byte);
  std::vector<std::vector<std::byte>> memory_{3, std::vector<std::byte>(large)};
};

TEST_F(WindowDeaths, InFences) {
  sweep([&](SimProcess& process, Window& window) {
    for (int epoch = 0; epoch < 2; ++epoch) {
      window.fence(process, true);
      access(process, window, (process.rank + 1) % 3);
    }
    window.fence(process, false);
  });
}

TEST_F(WindowDeaths, UnderALockThatAllWant) {
  sweep([&](SimProcess& process, Window& window) {
    for (const int target : {0, 2}) {
      window.lock(process, LockType::exclusive, target, true);
      access(process, window, target);
      window.flush(process, target, Window::Completion::remote);
      process.compute(20e-6);
      window.unlock(process, target);
    }
  });
}

TEST_F(WindowDeaths, BetweenPostAndWait) {
  sweep([&](SimProcess& process, Window& window) {
    for (int epoch = 0; epoch < 2; ++epoch) {
      window.post(Group::consecutive((process.rank + 2) % 3, 1));
      window.start(process, Group::consecutive((process.rank + 1) % 3, 1));
      access(process, window, (process.rank + 1) % 3);
      window.complete(process);
      window.wait(process);
    }
  });
}

// A rank goes straight to MPI_File_close at its first error.
TEST(FileDeaths, InEachKindOfAccess) {
  using io::Direction, io::Pointer;
  const Play play = [](const Killings& killings) {
    io::SimDisk disk(1);
    disk.is_capricious = false;
    return play_program({0, 0, 1, 1}, killings, [&](SimProcess& process) {
      std::vector<std::byte> data(4096);
      const Buffer buffer = Buffer::dense(data.data(), data.size());
      std::optional<io::SimFile> file;
      meets_death([&] {
        file.emplace(process, disk);
        const LayoutPtr byte = Layout::of(Element::byte);
        (*file)->set_view(
            {Count{64} * process.rank, *byte, *Layout::resized(*Layout::contiguous(64, *byte), 0, 256)});
        file->access({Direction::write, Pointer::none, true}, 0, buffer);
        file->access({Direction::read, Pointer::none, true}, 0, buffer);
        file->run(io::set_atomicity, true);
        file->access({Direction::write, Pointer::shared, false}, 0, buffer);
      });
      if (file) meets_death([&] { file->run(io::close); });
      file.reset();
      const io::FileServices for_late_frames(process.engine, disk);
      process.compute(1);
    });
  };
  for (const int victim : {0, 3}) EXPECT_GT(kill_at_each_step(victim, play, 3), 0);
}

}  // namespace
}  // namespace plait::test
