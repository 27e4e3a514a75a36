#include "serve/page_input.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <cctype>

namespace inkvis::serve {
namespace {

struct Key {
  std::string_view name;
  /// For our own commands, and for ImGui's text fields, which do not need them all.
  int code;
  std::optional<ImGuiKey> in_imgui;
};

constexpr Key kKeys[] = {{"Tab", GLFW_KEY_TAB, ImGuiKey_Tab},
                         {"ArrowLeft", GLFW_KEY_LEFT, ImGuiKey_LeftArrow},
                         {"ArrowRight", GLFW_KEY_RIGHT, ImGuiKey_RightArrow},
                         {"ArrowUp", GLFW_KEY_UP, ImGuiKey_UpArrow},
                         {"ArrowDown", GLFW_KEY_DOWN, ImGuiKey_DownArrow},
                         {"Home", GLFW_KEY_HOME, ImGuiKey_Home},
                         {"End", GLFW_KEY_END, ImGuiKey_End},
                         {"Delete", GLFW_KEY_DELETE, ImGuiKey_Delete},
                         {"Backspace", GLFW_KEY_BACKSPACE, ImGuiKey_Backspace},
                         {"Enter", GLFW_KEY_ENTER, ImGuiKey_Enter},
                         {"Escape", GLFW_KEY_ESCAPE, ImGuiKey_Escape},
                         {"F1", GLFW_KEY_F1},
                         {"a", GLFW_KEY_A, ImGuiKey_A},
                         {"c", GLFW_KEY_C, ImGuiKey_C},
                         {"x", GLFW_KEY_X, ImGuiKey_X},
                         {"y", GLFW_KEY_Y, ImGuiKey_Y},
                         {"z", GLFW_KEY_Z, ImGuiKey_Z}};

std::optional<Key> key_named(std::string_view name) {
  if (const auto* found = std::ranges::find(kKeys, name, &Key::name); found != std::end(kKeys)) return *found;
  // GLFW numbers the other keys that print by their capitals.
  if (name.size() == 1 && name[0] >= ' ' && name[0] <= 'z') return Key{{}, std::toupper(name[0])};
  return std::nullopt;
}

}  // namespace

void PageInput::operator()(const Moved& moved) { workspace_.events.move_to({moved.x, moved.y}); }

void PageInput::operator()(const PointerLeft& /*left*/) { workspace_.events.move_to({-FLT_MAX, -FLT_MAX}); }

void PageInput::operator()(const Clicked& clicked) {
  if (std::exchange(is_down_[clicked.button], clicked.is_down) != clicked.is_down)
    workspace_.events.add_button(clicked.button, clicked.is_down);
}

void PageInput::operator()(const Scrolled& scrolled) {
  workspace_.events.add_wheel([scrolled] { ui::turn_wheel(scrolled.notches); });
}

void PageInput::operator()(const Modifiers& held) {
  const auto follow = [&](int key, bool& is_down, bool wanted) {
    if (std::exchange(is_down, wanted) != wanted)
      workspace_.events.add_key(key, wanted ? GLFW_PRESS : GLFW_RELEASE, 0, [] {});
  };
  follow(GLFW_KEY_LEFT_CONTROL, held_.control, held.control);
  follow(GLFW_KEY_LEFT_SHIFT, held_.shift, held.shift);
}

void PageInput::operator()(const Pressed& pressed) {
  const std::optional<Key> key = key_named(pressed.key);
  // Repeats may come faster than frames do, and must not pile up.
  if (!key || (pressed.is_repeat && !workspace_.events.is_empty())) return;
  const int modifiers = held_.control ? GLFW_MOD_CONTROL : 0;
  workspace_.events.add_key(key->code, GLFW_PRESS, modifiers, [&keys = workspace_.keys, key, held = held_] {
    keys.push_back({key->code, held.control, held.shift});
    if (key->in_imgui) ui::set_key(*key->in_imgui, true);
  });
  if (key->in_imgui)
    workspace_.events.add_key(key->code, GLFW_RELEASE, modifiers, [key] { ui::set_key(*key->in_imgui, false); });
}

void PageInput::operator()(const Typed& typed) {
  // ImGui takes no text while Ctrl is down, as it is for pasting.
  const Modifiers held = held_;
  (*this)(Modifiers{false, held.shift});
  workspace_.events.add_character([typed] { ImGui::GetIO().AddInputCharactersUTF8(typed.text.c_str()); });
  (*this)(held);
}

void PageInput::release() {
  for (int button = 0; button < std::ssize(is_down_); ++button) (*this)(Clicked{button, false});
  (*this)(Modifiers{});
}

void PageInput::discard() {
  workspace_.events = {};
  held_ = {};
  is_down_ = {};
  for (const Key& key : kKeys) {
    if (key.in_imgui) ui::set_key(*key.in_imgui, false);
  }
}

const char* cursor_name() {
  switch (ImGui::GetMouseCursor()) {
    case ImGuiMouseCursor_TextInput: return "text";

    case ImGuiMouseCursor_ResizeNS: return "ns-resize";
    case ImGuiMouseCursor_ResizeEW: return "ew-resize";
    case ImGuiMouseCursor_Hand: return "pointer";
    default: return "default";
  }
}

}  // namespace inkvis::serve
