// The next step after an error, in the window's words.
#pragma once

#include <exception>
#include <string>

namespace inkvis::ui {

/// The error's message, followed by the controls that would help where it leaves that to the front.
std::string with_controls_to_try(const std::exception& error);

}  // namespace inkvis::ui
