// What the window shows now. Most events change nothing, and to draw the same frame again is slow where OpenGL runs on
// the CPU or across a network.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "ui/imgui_compat.hpp"

namespace inkvis::ui {

class ShownFrame {
 public:
  /// Takes `frame` as the one that is shown, and returns whether it differs from the last. It cannot see into textures.
  bool replace(const ImDrawData& frame) {
    std::swap(bytes_, earlier_);
    bytes_.clear();
    append(&frame.DisplaySize, 1);
    append(&frame.FramebufferScale, 1);
    for (int i = 0; i < frame.CmdListsCount; ++i) {
      const ImDrawList& list = *frame.CmdLists[i];
      append(list.CmdBuffer.Data, list.CmdBuffer.size());
      append(list.IdxBuffer.Data, list.IdxBuffer.size());
      append(list.VtxBuffer.Data, list.VtxBuffer.size());
    }
    return bytes_ != earlier_;
  }

 private:
  template <class T>
  void append(const T* items, size_t count) {
    const auto bytes = std::as_bytes(std::span(items, count));
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }

  std::vector<std::byte> bytes_, earlier_;
};

}  // namespace inkvis::ui
