// How readers refuse a file. Each throws Error, and the caller adds the file's name.
#pragma once

#include <fmt/core.h>

#include "base/text.hpp"
#include "inkvis/core/error.hpp"
#include "volume/advice.hpp"

namespace inkvis::io {

/// The message gives the cause and the next step.
template <class... Parts>
[[noreturn]] void fail(fmt::format_string<Parts...> message, Parts&&... parts) {
  throw Error(fmt::format(message, std::forward<Parts>(parts)...));
}

/// Given the cause alone, where the next step is to change a load option.
template <class... Parts>
[[noreturn]] void fail_with(const Advice& advice, fmt::format_string<Parts...> cause, Parts&&... parts) {
  throw NeedsOptions(fmt::format(cause, std::forward<Parts>(parts)...), {advice});
}

/// Given the cause alone, for a file that breaks its format's rules.
template <class... Parts>
[[noreturn]] void fail_damaged(fmt::format_string<Parts...> cause, Parts&&... parts) {
  fail("{}; the file is damaged, so get a fresh copy or export it again",
       fmt::format(cause, std::forward<Parts>(parts)...));
}

/// Given the cause alone, for a file that ends early.
template <class... Parts>
[[noreturn]] void fail_truncated(fmt::format_string<Parts...> cause, Parts&&... parts) {
  fail("the file is truncated: {}; copy or download it again", fmt::format(cause, std::forward<Parts>(parts)...));
}

}  // namespace inkvis::io
