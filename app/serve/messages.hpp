// What the page and the program say to each other. docs/browser.md has the layout of a frame.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace inkvis::serve {

inline constexpr size_t kMostMessageBytes = 32768;
/// In pixels. page.html keeps to both.
inline constexpr int kLongestSide = 8192, kMostPixels = 7680 * 4320;

/// Lengths and places are in the pixels of the user's monitor.
struct Resized {
  int width, height;
  /// Pixels for each unit of the design.
  float scale;
};
struct Moved {
  float x, y;
};
struct PointerLeft {};
struct Clicked {
  /// Left, right or middle.
  int button;
  bool is_down;
};
struct Scrolled {
  float notches;
};
struct Modifiers {
  bool control = false, shift = false;
};
/// No release follows, so that none can be lost.
struct Pressed {
  /// The browser's name for the key, or its letter in lower case.
  std::string key;
  bool is_repeat;
};
/// Or pasted.
struct Typed {
  std::string text;
};
struct Acknowledged {
  uint32_t frame;
  /// From its arrival until it was on the canvas.
  double held_milliseconds;
};

using Message = std::variant<Resized, Moved, PointerLeft, Clicked, Scrolled, Modifiers, Pressed, Typed, Acknowledged>;

/// Unset for anything that the page would not send. Every number of a result is finite and within its limits.
std::optional<Message> parse_message(std::string_view text);

/// A JPEG or a PNG, to be stretched over a part of the picture.
struct Patch {
  int x, y, width, height;
  std::string bytes;
};

struct FrameHeader {
  uint32_t number;
  /// How many of the page's messages, acknowledgements aside, have taken full effect in it.
  uint32_t answered;
  int width, height;
};

std::string frame_message(const FrameHeader& header, std::span<const Patch> patches);

}  // namespace inkvis::serve
