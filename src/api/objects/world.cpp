#include "api/objects/world.hpp"

#include "api/objects/activity.hpp"
#include "api/objects/file.hpp"
#include "api/objects/observation.hpp"
#include "api/objects/process.hpp"
#include "api/objects/window.hpp"

namespace plait::api {
namespace {

// Whatever the program never freed must let go of the engine and the communicators before these end.
void drop_leftovers(Engine& engine) {
  for (std::uint32_t id = 0; id < engine.requests().size(); ++id) {
    Request* request = engine.find_request(id);
    if (request != nullptr && activity_of(*request) != nullptr) engine.release(*request);
  }
  for (std::uint32_t id = 0; id < table_of(Kind::window).size(); ++id) {
    if (auto* window = find_object<WindowObject>(id)) window->core.reset();
  }
  for (std::uint32_t id = 0; id < table_of(Kind::file).size(); ++id) {
    if (auto* file = find_object<FileObject>(id)) file->core.reset();
  }
  for (std::uint32_t id = 0; id < table_of(Kind::comm).size(); ++id) {
    if (auto* comm = find_object<Communicator>(id)) comm->core = {};
  }
}

}  // namespace

World::World(bool many_threads)
    : runtime(many_threads),
      communicators(runtime.engine().peers()),
      collectives(runtime.engine(), communicators),
      windows(runtime.engine(), collectives),
      files(runtime.engine(), system_calls) {}

World& World::start(bool many_threads) {
  auto* world = new World(many_threads);
  process.world = world;
  process.engine = &world->runtime.engine();
  process.driver = &world->runtime.driver();
  return *world;
}

void World::finish() {
  report_observations();
  process.world->runtime.finalize();
  end_observation();
  drop_leftovers(*process.engine);
  process.phase = Phase::finalized;
  process.driver = nullptr;
  delete std::exchange(process.world, nullptr);
  process.engine = nullptr;
}

}  // namespace plait::api
