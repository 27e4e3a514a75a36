// How a member of a scene becomes a Setting. Only the files of the table include this.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "scene/settings.hpp"

namespace inkvis::setting_kinds {

using Kind = Setting::Kind;

template <class T>
struct ValueText {
  static constexpr Kind kKind = std::is_same_v<T, bool>   ? Kind::flag
                                : std::is_same_v<T, Srgb> ? Kind::colour
                                                          : Kind::text;
  static std::string get(const T& value) { return to_text(value); }
  static T read(std::string_view text) { return parse<T>(text); }
};

template <class T>
struct ValueText<std::optional<T>> {
  static constexpr Kind kKind = Kind::text;
  static std::string get(const std::optional<T>& value) { return value ? to_text(*value) : ""; }
  static std::optional<T> read(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(parse<T>(text));
  }
};

template <class T>
  requires(!std::is_same_v<T, Seed>)
struct ValueText<std::vector<T>> {
  static constexpr Kind kKind = Kind::list;

  static std::string get(const std::vector<T>& values) {
    std::vector<std::string> parts(values.size());
    std::transform(values.begin(), values.end(), parts.begin(), ValueText<T>::get);
    return join(parts, ",");
  }

  static std::vector<T> read(std::string_view text) {
    std::vector<T> values;
    if (text.empty()) return values;
    for (const std::string_view part : split(text, ',')) values.push_back(parse<T>(part));
    return values;
  }
};

template <class T>
struct Member {
  Setting::Scope scope;
  T& (*in)(Scene&, size_t layer);
};

template <class T>
Member(Setting::Scope, T& (*)(Scene&, size_t)) -> Member<T>;

#define INKVIS_OF_LAYER(path)                                                                    \
  Member {                                                                                       \
    Setting::Scope::layer, +[](Scene& scene, size_t i) -> auto& { return scene.layers[i].path; } \
  }
#define INKVIS_OF_VIEW(path)                                                             \
  Member {                                                                               \
    Setting::Scope::view, +[](Scene& scene, size_t) -> auto& { return scene.view.path; } \
  }

/// Only for reading.
inline Scene& mutable_view(const Scene& scene) { return const_cast<Scene&>(scene); }

inline void require(bool holds, const std::string& message) {
  if (!holds) throw UsageError(message);
}

/// `check` may throw, or tidy the value.
template <class T>
Setting plain(Setting setting, Member<T> member, std::type_identity_t<void (*)(T&)> check = nullptr) {
  setting.scope = member.scope;
  setting.kind = ValueText<T>::kKind;
  setting.to_text = [member](const Scene& scene, size_t layer) {
    return ValueText<T>::get(member.in(mutable_view(scene), layer));
  };
  setting.from_text = [member, check](Scene& scene, size_t layer, std::string_view text) {
    T value = ValueText<T>::read(text);
    if (check != nullptr) check(value);
    member.in(scene, layer) = std::move(value);
  };
  return setting;
}

template <class T>
Setting ranged(Setting setting, Member<T> member, Range range) {
  setting = plain(std::move(setting), member);
  setting.kind = std::is_integral_v<T> ? Kind::integer : Kind::number;
  setting.range = range;
  setting.from_text = [member, range](Scene& scene, size_t layer, std::string_view text) {
    const T value = parse<T>(text);
    require(value >= range.low && value <= range.high,
            fmt::format("{} is not from {} to {}", text, range.low, range.high));
    member.in(scene, layer) = value;
  };
  return setting;
}

/// For an enumeration, `choices` names its values in order.
template <class T>
Setting choice(Setting setting, Member<T> member, const std::vector<std::string>& choices) {
  setting.scope = member.scope;
  setting.kind = Kind::choice;
  setting.choices = choices;
  setting.to_text = [member, choices](const Scene& scene, size_t layer) {
    if constexpr (std::is_enum_v<T>) {
      return choices[static_cast<size_t>(member.in(mutable_view(scene), layer))];
    } else {
      return member.in(mutable_view(scene), layer);
    }
  };
  setting.from_text = [member, choices](Scene& scene, size_t layer, std::string_view text) {
    if constexpr (std::is_enum_v<T>) {
      member.in(scene, layer) = static_cast<T>(choose(choices, text));
    } else {
      member.in(scene, layer) = choices[choose(choices, text)];
    }
  };
  return setting;
}

}  // namespace inkvis::setting_kinds
