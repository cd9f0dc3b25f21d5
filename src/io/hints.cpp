#include "io/hints.hpp"

#include <array>
#include <string>

#include "base/text.hpp"

namespace plait::io {
namespace {

constexpr std::array<std::string_view, 3> wish_names{"automatic", "enable", "disable"};

template <class Hint>
void set_amount(Hint& hint, std::string_view value) {
  const Count amount = parse_number<Count>(value).value_or(0);
  if (amount > 0 && amount <= Hints::largest) hint = amount;
}

void set_wish(Wish& hint, std::string_view value) {
  if (value == name_of(Wish::automatic) || value == "true") hint = Wish::automatic;
  if (value == name_of(Wish::enable)) hint = Wish::enable;
  if (value == name_of(Wish::disable) || value == "false") hint = Wish::disable;
}

void set_permissions(mode_t& hint, std::string_view value) {
  mode_t bits = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), bits, 8);
  if (error == std::errc{} && end == value.end() && bits <= 0777) hint = bits;
}

}  // namespace

std::string_view name_of(Wish wish) { return wish_names[std::size_t(wish)]; }

void Hints::accept(std::string_view key, std::string_view given) {
  const std::string value = lower_case(trim(given));
  if (key == "cb_buffer_size") set_amount(buffer_bytes, value);
  if (key == "cb_nodes") set_amount(aggregators, value);
  if (key == "cb_config_list" && value == "*:*") aggregators_per_host = largest;
  if (key == "cb_config_list" && value.starts_with("*:")) set_amount(aggregators_per_host, value.substr(2));
  if (key == "striping_unit") set_amount(stripe_bytes, value);
  if (key == "striping_factor") set_amount(stripes, value);
  if (key == "ind_rd_buffer_size") set_amount(sieve_bytes, value);
  if (key == "romio_cb_read" || key == "collective_buffering") set_wish(exchange_reads, value);
  if (key == "romio_cb_write" || key == "collective_buffering") set_wish(exchange_writes, value);
  if (key == "romio_ds_read") set_wish(sieve_reads, value);
  if (key == "file_perm") set_permissions(permissions, value);
}

}  // namespace plait::io
