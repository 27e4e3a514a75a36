#include "session/wording.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace inkvis {
namespace {

/// "a, b and c"
std::string enumerated(std::vector<std::string> items, std::string_view conjunction) {
  if (items.size() < 2) return join(items, "");
  const std::string last = std::move(items.back());
  items.pop_back();
  return fmt::format("{} {} {}", join(items, ", "), conjunction, last);
}

std::string whole_step(const Advice& advice, const Wording& wording) {
  std::string step = (advice.before.empty() ? "" : advice.before + " ") + wording(advice);
  if (!advice.fitting.empty()) step += fmt::format(" ({} would fit)", enumerated(advice.fitting, "or"));
  if (!advice.after.empty() && !advice.after.starts_with(',')) step += ' ';
  return step + advice.after;
}

std::string_view setting_name_of(LoadOption option) {
  switch (option) {
    case LoadOption::array: return "array";
    case LoadOption::component: return "component";
    case LoadOption::magnitude: return "magnitude";
    case LoadOption::time: return "time";
    case LoadOption::sequence: return "sequence";
    case LoadOption::series: return "series";
    case LoadOption::resolution: return "resolution";
    case LoadOption::resample: return "resample";
    case LoadOption::dims: return "dims";
    case LoadOption::type: return "type";
    case LoadOption::offset: return "offset";
    case LoadOption::big_endian: return "big-endian";
    case LoadOption::spacing: return "spacing";
    case LoadOption::crop: return "crop";
    case LoadOption::bin: return "bin";
  }
  return "";
}

}  // namespace

std::string with_advice(const std::exception& error, const Wording& wording) {
  const auto* refusal = dynamic_cast<const NeedsOptions*>(&error);
  if (refusal == nullptr) return error.what();
  std::vector<std::string> steps;
  for (const Advice& advice : refusal->advice()) steps.push_back(whole_step(advice, wording));
  return fmt::format("{}; {}", error.what(), join(steps, ", or "));
}

std::string with_advice(const Note& note, const Wording& wording) {
  if (!note.advice) return note.text;
  std::string_view cause = note.text;
  if (cause.ends_with('.')) cause.remove_suffix(1);
  const std::string step = whole_step(*note.advice, wording);
  if (note.advice->kind != Advice::Kind::ignored) return fmt::format("{}; {}.", cause, step);
  return fmt::format("{}, since {}{}.", step, lowered(cause.substr(0, 1)), cause.substr(1));
}

std::string as_flag(std::string_view name) { return "--" + std::string(name); }

std::string flag_for(const Setting& setting) { return as_flag(setting.name); }

const Setting& setting_of(LoadOption option) { return setting_named(setting_name_of(option)); }

std::string named_options(const Advice& advice, const std::function<std::string(const Setting&)>& name) {
  std::vector<std::string> names;
  names.reserve(advice.options.size());
  for (const LoadOption option : advice.options) names.push_back(name(setting_of(option)));
  return enumerated(std::move(names), "and");
}

std::string allowed_values(const Advice& advice) {
  if (advice.range) return fmt::format("from {} to {}", advice.range->first, advice.range->last);
  if (advice.choices.empty()) return "";
  const LoadOption option = advice.options.back();
  std::vector<std::string> values;
  for (const auto& [value, description] : advice.choices) {
    values.push_back(option == LoadOption::array ? quote(value) : value);
    if (!description.empty()) values.back() += fmt::format(" ({})", description);
  }
  // The types are few and our own. A file may have any number of arrays or series.
  return option == LoadOption::type ? enumerated(std::move(values), "or") : "one of " + listed(values);
}

}  // namespace inkvis
