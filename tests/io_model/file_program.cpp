#include "tests/io_model/file_program.hpp"

#include <algorithm>

#include "io/management.hpp"

namespace plait::io {
namespace {

constexpr std::byte untouched{0xee};

std::byte written_at(int step, Count address) {
  return std::byte((address * 131 + address / 251 + step * 37L) % 255 + 1);
}

std::byte flipped(std::byte value, bool converts) { return converts ? ~value : value; }

// Each byte is an element, and the file has it flipped.
Conversion flipping(Direction direction, const Buffer& memory) {
  const auto convert = [direction, memory](Bounds elements, std::byte* stored) {
    const std::span bytes(stored, elements.length());
    if (direction == Direction::write) pack(memory, elements.lower, bytes);
    for (std::byte& each : bytes) each = ~each;
    if (direction == Direction::read) unpack(bytes, memory, elements.lower);
  };
  return {Layout::opaque(1), Layout::opaque(1), convert};
}

template <class Step>
ErrorClass error_of(const Step& step) {
  try {
    step();
    return ErrorClass::success;
  } catch (const Error& error) {
    return error.error_class();
  } catch (const std::bad_alloc&) {
    return ErrorClass::no_mem;
  }
}

}  // namespace

void FileProgram::Type::append(const Type& item, Count displacement, Count length) {
  for (Count i = 0; i < length; ++i) {
    for (const Count address : item.addresses)
      addresses.push_back(displacement + i * item.layout->extent() + address);
  }
}

FileProgram::FileProgram(int ranks, int steps, Count scale, std::mt19937_64& random)
    : reports(ranks), ranks_(ranks), scale_(scale), random_(random) {
  for (int step = 0; step < steps; ++step) steps_.push_back(random_step());
  for (Report& report : reports) report.write_errors.reserve(steps);
}

// Its bytes ascend, and its items do not overlap.
FileProgram::Type FileProgram::random_type(int depth) {
  const Type byte{Layout::of(Element::byte), {0}};
  const Type item = depth == 0 ? byte : random_type(depth - 1);
  const Count extent = item.layout->extent();
  const Count longest = depth == 0 ? 8 * scale_ : 2;
  Type made;
  if (pick(0, 1) == 0) {
    const Count count = pick(1, 5), length = pick(1, longest), stride = length * extent + pick(0, longest);
    made.layout = Layout::strided(count, length, stride, *item.layout);
    for (Count i = 0; i < count; ++i) made.append(item, i * stride, length);
  } else {
    std::vector<Layout::Block> blocks(pick(1, depth == 0 ? 12 : 3));
    Count end = 0;
    for (Layout::Block& block : blocks) {
      block = {end + pick(0, longest), pick(1, longest), item.layout.get()};
      made.append(item, block.displacement, block.length);
      end = block.displacement + block.length * extent;
    }
    made.layout = Layout::blocks(blocks);
  }
  made.layout =
      Layout::resized(*made.layout, pick(-3, 3), made.addresses.back() + 1 + pick(0, 1) * pick(0, longest));
  return made;
}

Hints FileProgram::random_hints() {
  Hints hints;
  if (pick(0, 3) != 0) hints.buffer_bytes = pick(16, 600) * scale_;
  if (pick(0, 1) == 0) hints.aggregators = pick(1, ranks_ + 1);
  if (pick(0, 2) == 0) hints.stripe_bytes = pick(16, 400) * scale_;
  if (pick(0, 3) == 0) hints.stripes = pick(1, 4);
  if (pick(0, 3) == 0) hints.exchange_reads = hints.exchange_writes = Wish::enable;
  if (pick(0, 40) == 0) hints.exchange_reads = hints.exchange_writes = Wish::disable;
  hints.sieve_reads = Wish(pick(0, 2));
  return hints;
}

FileProgram::Part FileProgram::random_part() {
  Part part{random_type(int(pick(0, 2))), pick(0, 300) * scale_, pick(0, 50) * scale_,
            random_type(int(pick(0, 1)))};
  if (pick(0, 1) == 0) part.memory_type = {Layout::of(Element::byte), {0}};
  part.count = pick(0, 7) == 0 ? 0 : pick(1, 1 + 1000 * scale_ / std::ssize(part.memory_type.addresses));
  return part;
}

// The ranks fill the file between them.
FileProgram::Part FileProgram::interleaved_part(int rank, Count block, Count blocks) {
  const Type byte{Layout::of(Element::byte), {0}};
  Type tile{Layout::resized(*Layout::contiguous(block, *byte.layout), 0, block * ranks_)};
  tile.append(byte, 0, block);
  return {tile, rank * block, 0, byte, block * blocks};
}

FileProgram::Step FileProgram::random_step() {
  const Direction direction = steps_.empty() || pick(0, 1) == 0 ? Direction::write : Direction::read;
  Step step{{direction, Pointer::none, pick(0, 3) != 0}, pick(0, 1) == 0, pick(0, 9) == 0};
  const bool interleaves = pick(0, 3) == 0;
  const Count block = pick(1, 40);
  for (int rank = 0; rank < ranks_; ++rank) {
    Part& part = step.parts.emplace_back(interleaves ? interleaved_part(rank, block, 1000 * scale_ / block)
                                                     : random_part());
    part.hints = random_hints();
    part.converts = pick(0, 5) == 0;
  }
  return step;
}

std::vector<Count> FileProgram::file_addresses(const Part& part) {
  const auto& [layout, tile] = part.filetype;
  std::vector<Count> addresses(part.count * part.memory_type.addresses.size());
  for (Count position = part.offset; Count & address : addresses) {
    address = part.displacement + position / std::ssize(tile) * layout->extent() +
              tile[position % std::ssize(tile)];
    ++position;
  }
  return addresses;
}

void FileProgram::take_step(int number, int rank, SimFile& file, const SimDisk& disk) {
  const sim::RunningAs model(sim::RunningAs::nobody);
  const Step& step = steps_[number];
  const Part& part = step.parts[rank];
  const bool writes = step.form.direction == Direction::write;
  const std::vector<Count> in_file = file_addresses(part);
  Type in_memory;
  in_memory.append(part.memory_type, 0, part.count);
  std::vector<std::byte> memory(part.count * part.memory_type.layout->extent(), untouched);
  for (std::size_t i = 0; writes && i < in_file.size(); ++i)
    memory[in_memory.addresses[i]] = flipped(written_at(number, in_file[i]), part.converts);
  std::vector<std::byte> expected = memory;
  Count due = 0;
  for (; due < std::ssize(in_file) && (writes || in_file[due] < std::ssize(disk.contents)); ++due) {
    if (!writes) expected[in_memory.addresses[due]] = flipped(disk.contents[in_file[due]], part.converts);
  }

  file->hints = part.hints;
  file->is_atomic = step.is_atomic;
  file->set_view(View(part.displacement, *Layout::of(Element::byte), *part.filetype.layout));
  const Buffer buffer = part.memory_type.layout->buffer(memory.data(), part.count);
  auto conversion = part.converts ? std::optional(flipping(step.form.direction, buffer)) : std::nullopt;
  Count moved = 0;
  const ErrorClass error = error_of([&] {
    const sim::RunningAs library(rank);
    moved = file.access(step.form, part.offset, buffer, step.blocks, std::move(conversion));
  });
  if (error != ErrorClass::success) {
    reports[rank].has_any_error = true;
    if (writes) reports[rank].write_errors.push_back(error);
    return;
  }
  if (moved != due) fail("wrong data in step {}: {} bytes moved, and {} were due", number, moved, due);
  if (memory != expected) fail("wrong data in memory after step {}", number);
  for (std::size_t i = 0; writes && i < in_file.size(); ++i) {
    if (in_file[i] >= std::ssize(disk.contents) ||
        disk.contents[in_file[i]] != written_at(number, in_file[i]))
      fail("wrong data at {} in the file after step {}", in_file[i], number);
  }
}

void FileProgram::check_nothing_else_changed(int number, const SimDisk& disk) {
  const sim::RunningAs model(sim::RunningAs::nobody);
  const Step& step = steps_[number];
  Count largest_size = std::ssize(before_step_);
  before_step_.resize(std::max(before_step_.size(), disk.contents.size()));
  for (const Part& part : step.parts) {
    if (step.form.direction == Direction::read) break;
    for (const Count address : file_addresses(part)) {
      largest_size = std::max(largest_size, address + 1);
      if (address < std::ssize(disk.contents) && disk.contents[address] == written_at(number, address))
        before_step_[address] = disk.contents[address];
    }
  }
  if (before_step_ != disk.contents || std::ssize(disk.contents) > largest_size)
    fail("wrong data outside the views after step {}", number);
}

void FileProgram::run(rma::SimProcess& process, SimDisk& disk) {
  SimFile file(process, disk);
  for (int number = 0; number < std::ssize(steps_); ++number) {
    take_step(number, process.rank, file, disk);
    process.barrier();
    if (process.rank == 0) check_nothing_else_changed(number, disk);
    process.barrier();
  }
  Report& report = reports[process.rank];
  if (const ErrorClass error = error_of([&] { file.sync_alone(); }); error != ErrorClass::success)
    report.write_errors.push_back(error);
  report.close_error = error_of([&] { file.run(close); });
  report.has_any_error |= report.close_error != ErrorClass::success;
}

}  // namespace plait::io
