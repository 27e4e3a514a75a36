#include "ui/remedies.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "inkvis/core/error.hpp"
#include "session/wording.hpp"

namespace inkvis::ui {
namespace {

const char* remedy_for(const Shortage& shortage) {
  switch (shortage.kind) {
    case Shortage::Kind::memory: return "; close other programs, or raise Bin under Data";
    case Shortage::Kind::budget: return "; raise Bin under Data, or start inkvis with a higher --memory-limit";
    case Shortage::Kind::mesh: return "; try another level, or a smaller box under Crop";
    case Shortage::Kind::labels: return "; show fewer labels, or set a smaller box under Crop";
    case Shortage::Kind::other: break;
  }
  return "";
}

/// These are the controls of failure_dialog, and of data_panel and time_controls.
bool has_control(LoadOption option, Session::Controls controls) {
  const bool in_form = controls == Session::Controls::raw_form, in_panels = controls == Session::Controls::panels;
  switch (option) {
    case LoadOption::dims:
    case LoadOption::type:
    case LoadOption::offset:
    case LoadOption::big_endian: return in_form;
    case LoadOption::array:
    case LoadOption::component:
    case LoadOption::time:
    case LoadOption::sequence:
    case LoadOption::series:
    case LoadOption::resolution:
    case LoadOption::bin: return in_panels;
    case LoadOption::resample:
    case LoadOption::spacing: return in_form || in_panels;
    case LoadOption::magnitude:
    case LoadOption::crop: break;
  }
  return false;
}

/// What follows the name of what is to be set.
std::string to_allowed_values(const Advice& advice, const std::string& to) {
  const std::string values = allowed_values(advice);
  return values.empty() ? "" : to + (advice.range ? "a number " : "") + values;
}

std::string in_flags_to_start_with(const Advice& advice) {
  using Kind = Advice::Kind;
  const std::string flags = named_options(advice, flag_for);
  switch (advice.kind) {
    case Kind::give: return "start inkvis with " + flags + to_allowed_values(advice, " set to ");
    case Kind::give_positive: return "start inkvis with " + flags + " above 0";
    case Kind::check: return "start inkvis with the right " + flags;
    case Kind::turn_on: return "start inkvis with " + flags;
    case Kind::leave_out: return "start inkvis without " + flags;
    case Kind::offer: return "starting inkvis with " + flags;
    case Kind::ignored: break;
  }
  return flags + (advice.options.size() > 1 ? " do not apply" : " does not apply");
}

std::string in_controls(const Advice& advice, Session::Controls controls) {
  using Kind = Advice::Kind;
  if (!std::ranges::all_of(advice.options, [&](LoadOption option) { return has_control(option, controls); }))
    return in_flags_to_start_with(advice);
  const auto label_of = [](const Setting& one) {
    return contains(one.label, " ") ? quote(one.label) : std::string(one.label);
  };
  const bool is_slider = advice.options == std::vector{LoadOption::time};
  const char* place = controls == Session::Controls::raw_form ? " below" : " under Data";
  std::string named = is_slider ? "the time slider" : named_options(advice, label_of) + place;
  switch (advice.kind) {
    case Kind::give: return "set " + named + to_allowed_values(advice, " to ");
    case Kind::give_positive: return "set " + named + " above 0";
    case Kind::check: return "check " + named;
    case Kind::turn_on: return "tick " + named;
    case Kind::offer: return named;
    case Kind::leave_out:
      // A list of the file's arrays or series has no entry for none.
      if (is_slider) return "move " + named + " to step 0 first";
      break;
    case Kind::ignored: break;
  }
  return in_flags_to_start_with(advice);
}

}  // namespace

std::string with_controls_to_try(const std::exception& error, Session::Controls controls) {
  std::string cause = with_advice(error, [&](const Advice& advice) { return in_controls(advice, controls); });
  if (const auto* large = dynamic_cast<const TooLarge*>(&error)) return cause + remedy_for(large->shortage());
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return "out of host memory; close other programs, or ask for less";
  return cause;
}

std::string with_controls_to_try(const Note& note) {
  return with_advice(note, [](const Advice& advice) { return in_controls(advice, Session::Controls::panels); });
}

}  // namespace inkvis::ui
