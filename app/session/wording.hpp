// What the fronts share when they put a reader's advice into words.
#pragma once

#include <exception>
#include <functional>

#include "scene/settings.hpp"
#include "volume/advice.hpp"

namespace inkvis {

/// A front's words for the step itself, such as "give time from 0 to 2", without `before`, `fitting` and `after`.
using Wording = std::function<std::string(const Advice&)>;

/// The error's message, followed by its advice if it is a NeedsOptions.
std::string with_advice(const std::exception& error, const Wording& wording);
std::string with_advice(const Note& note, const Wording& wording);

std::string as_flag(std::string_view name);
std::string flag_for(const Setting& setting);
/// The one that edits the option, and so has its name and label.
const Setting& setting_of(LoadOption option);
/// "a, b and c", where `name` gives a front's name for each of the options.
std::string named_options(const Advice& advice, const std::function<std::string(const Setting&)>& name);
/// "from 0 to 2", "one of 'a', 'b'" or "uint8, int8 or float32". Empty if there is no range and there are no choices.
std::string allowed_values(const Advice& advice);

}  // namespace inkvis
