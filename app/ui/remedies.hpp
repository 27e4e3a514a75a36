// The next step after an error or a note, in the window's words.
#pragma once

#include <exception>
#include <string>

#include "session/session.hpp"

namespace inkvis::ui {

/// The error's message, followed by the controls that would help where it leaves that to the front. A load option
/// that has none among `controls` is named by the flag to start inkvis with.
std::string with_controls_to_try(const std::exception& error, Session::Controls controls);
/// For a note on the volume that is shown.
std::string with_controls_to_try(const Note& note);

}  // namespace inkvis::ui
