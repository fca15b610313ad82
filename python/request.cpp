#include "request.hpp"

namespace lanesort::python {
namespace {

// An empty text has no parts, but any other may have empty ones.
std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

dims shape_of(std::string_view text) {
  dims shape;
  for (const std::string& extent : split(text, ',')) shape.push_back(std::stoll(extent));
  return shape;
}

}  // namespace

request::request(std::string_view text)
    : call_(text.substr(0, text.find(' '))), operation_(operation_named(call_)) {
  for (const std::string& argument : split(text.substr(call_.size() + 1), ' ')) {
    const std::string name = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(name.size() + 1);
    if (!value.starts_with('#')) {
      options_.emplace_back(name, split(value, ','));
      continue;
    }
    const std::vector<std::string> parts = split(value.substr(1), ':');
    operand& found = operands_.emplace_back(name, operand{}).second;
    found.place = std::stoul(parts.at(0));
    found.shape = shape_of(parts.at(1));
    if (parts.size() > 2) found.broadcast = shape_of(parts[2]);
  }
}

void request::operator()(const queue& q, view_list views) const { operation_(q, arguments(*this, views)); }

any_view arguments::operator[](std::string_view name) const {
  const request::operand* found = asked_.operands_.find(name);
  if (found == nullptr || found->place >= views_.size()) refuse(name, "is missing");
  any_view seen = *views_[found->place];
  if (seen.shape() != found->shape) seen = seen.reshape(found->shape);
  if (found->broadcast) seen = seen.broadcast_to(*found->broadcast);
  return seen;
}

std::optional<any_view> arguments::view_if(std::string_view name) const {
  return has_view(name) ? std::optional((*this)[name]) : std::nullopt;
}

axes arguments::lane() const {
  const std::vector<std::string>* given = asked_.options_.find("axis");
  if (given == nullptr) return all_axes;
  dims list;
  for (std::size_t index = 0; index < given->size(); ++index)
    list.push_back(number<std::int64_t>("axis", index));
  return list;
}

const std::vector<std::string>& arguments::option(std::string_view name) const {
  const std::vector<std::string>* found = asked_.options_.find(name);
  if (found == nullptr) refuse(name, "is missing");
  return *found;
}

void arguments::refuse(std::string_view name, const std::string& fault) const {
  throw error(errc::invalid_argument, asked_.call_ + ": " + std::string(name) + " " + fault);
}

}  // namespace lanesort::python
