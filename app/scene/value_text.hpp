// How values are written in flags, scene files and text fields. Independent of the locale.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "inkvis/core/error.hpp"
#include "scene/scene.hpp"

namespace inkvis {

/// Throws UsageError, saying what was expected.
template <class T>
T parse(std::string_view text);

template <>
bool parse(std::string_view text);
template <>
int parse(std::string_view text);
template <>
uint64_t parse(std::string_view text);
template <>
double parse(std::string_view text);
template <>
float parse(std::string_view text);
template <>
std::string parse(std::string_view text);
/// 64x64x32
template <>
Extent parse(std::string_view text);
/// 1,1,2.5
template <>
Double3 parse(std::string_view text);
/// A colour: #rrggbb, rrggbb, white or black.
template <>
Srgb parse(std::string_view text);
/// 0:99,10:50,: with both ends included; a missing end is the volume's.
template <>
Box parse(std::string_view text);
/// -100:300
template <>
Range parse(std::string_view text);
/// 300, 3sigma, 99%, otsu or auto
template <>
Level parse(std::string_view text);
/// value:opacity:colour
template <>
TransferPoint parse(std::string_view text);
/// Positions between slashes. Each may end in the number of its surface, from 1: 4,5,6/7,8,9@2
template <>
std::vector<Seed> parse(std::string_view text);

/// The place of `text` among the choices.
size_t choose(const std::vector<std::string>& choices, std::string_view text);

/// 2GiB, 500M, 1.5g or plain bytes; all units are powers of 1024.
uint64_t parse_bytes(std::string_view text);

/// Each gives text that parses to the same value.
std::string to_text(bool value);
std::string to_text(int value);
std::string to_text(uint64_t value);
std::string to_text(double value);
std::string to_text(float value);
std::string to_text(const std::string& value);
std::string to_text(Extent value);
std::string to_text(Double3 value);
std::string to_text(Srgb colour);
std::string to_text(Box value);
std::string to_text(Range value);
std::string to_text(Level value);
std::string to_text(const TransferPoint& value);
std::string to_text(const std::vector<Seed>& seeds);

}  // namespace inkvis
